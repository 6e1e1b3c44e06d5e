- fact: listener
  keywords: [ListenAndServe, '.Run(":', '.Start(":', '.Listen(":']
  call: 'http\.ListenAndServe|\b(?:r|e|app|router|engine)\.(?:Run|Start|Listen)'
- {fact: listener, keywords: [net.Listen], call: 'net\.Listen', data: {argument: 1}}
- {fact: listener, keywords: [http.Server], call: 'http\.Server', data: {option: Addr}}
