- fact: address
  keywords: ['://', '@tcp(', Addr, Host, host=, Dial]
  hint: '(?:://(?:[^\s/@]*@)?|@tcp\(|host=|(?:Addr|Host)\w*:\s*"|Dial\w*\(")(?!localhost)[a-z][\w-]*[:/") ]'
  rule: {kind: interpreted_string_literal, regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://|@tcp|host='}
- fact: quantity
  keywords: [ListenAndServe, '.Run(":', '.Start(":', '.Listen(":']
  call: 'http\.ListenAndServe|\b(?:r|e|app|router|engine)\.(?:Run|Start|Listen)'
  data: {meaning: listens}
- {fact: quantity, keywords: [net.Listen], call: 'net\.Listen', data: {meaning: listens, argument: 1}}
- {fact: quantity, keywords: [http.Server], call: 'http\.Server', data: {meaning: listens, option: Addr}}
