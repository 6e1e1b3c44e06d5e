"""What the tests of limits share."""

GO = "package main\n\nfunc f() {{\n\t{}\n}}\n".format
JAVA = "class App {{\n  void f() {{ {} }}\n}}\n".format
RUST = "fn f() {{ {} }}\n".format
PHP = "<?php\n{}\n".format
SITE = {
    "nginx.conf": "server {\n  proxy_read_timeout 1m;\n  location / { proxy_pass http://api:8000; }\n}\n",
    "api/requirements.txt": "",
    "api/Dockerfile": "FROM python\nCOPY . .\nCMD gunicorn app:app --workers 4 --timeout 30\n",
    "api/app.py": "TIMEOUT = 10\nrequests.get(url, timeout=TIMEOUT)\n"
    'create_engine(url, pool_size=int(os.getenv("POOL", "5")))\n',
    "compose.yaml": """
        services:
          proxy: {image: nginx, volumes: ["./nginx.conf:/etc/nginx/nginx.conf"]}
          api:
            build: api
            environment: {DB_HOST: db}
            depends_on: [db]
            healthcheck: {test: "true", retries: 30, timeout: 300s}
          db: {image: postgres}
        """,
}


def set_to(files, old, new):
    """The edit that changes a number in the first of the files."""
    return {next(iter(files)): (old, new)}
