from pice_tui.cli.main import main

main()
