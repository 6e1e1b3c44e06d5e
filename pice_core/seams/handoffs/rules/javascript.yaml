- {fact: use, keywords: [req.get(, request.get(, ctx.get(], call: '\b(?:req|request|ctx)\.get', data: {channel: header, role: read, credentials: only}}
- {fact: use, keywords: [res.set(, ctx.set(, superagent], call: '\b(?:res|ctx)\.set|\)\.set', data: {channel: header, role: sent, credentials: only}}
- {fact: use, keywords: ["'cookie'", '"cookie"', Set-Cookie, set-cookie], hint: serialize, call: '^serialize', data: {channel: cookie, role: sent}}
- fact: use
  keywords: [SecureStore., Ls.get(, ls.get(, tore.get(, localforage.]
  call: '(?:SecureStore|\b[lL]s|\bstore|localforage)\.get(?:Item\w*)?'
  data: {channel: storage key, role: read, credentials: only}
- fact: use
  keywords: [SecureStore., Ls.set(, ls.set(, tore.set(, localforage.]
  call: '(?:SecureStore|\b[lL]s|\bstore|localforage)\.set(?:Item\w*)?'
  data: {channel: storage key, role: sent, credentials: only}
