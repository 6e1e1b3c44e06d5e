- {fact: use, keywords: ['Cookie{'], call: '\.Cookie', data: {channel: cookie, role: sent, option: Name}}
- {fact: use, keywords: [sessions.Sessions(], call: 'sessions\.Sessions', data: {channel: cookie, role: named}}
- {fact: use, keywords: [fiber.Ctx], call: '^(?:c|ctx)\.Get', data: {channel: header, role: read}}
- {fact: use, keywords: [fiber.Ctx], call: '^(?:c|ctx)\.Set', data: {channel: header, role: sent}}
# gRPC's metadata are headers.
- {fact: use, keywords: [FromIncomingContext], call: '^md\.Get', data: {channel: header, role: read}}
- {fact: use, keywords: [metadata.Pairs], call: 'metadata\.Pairs', data: {channel: header, role: sent}}
- {fact: use, keywords: [ToOutgoingContext], call: ToOutgoingContext, data: {channel: header, role: sent, argument: 1}}
