- {fact: read, keywords: [getenv], call: 'System\.getenv(?:\(\)\.get(?:OrDefault)?)?'}
- {fact: read, keywords: [otenv.get], call: '[dD]otenv\.get'}
- {fact: java_property, keywords: [getRequiredProperty], call: '\.getRequiredProperty', data: {raises: true}}
- {fact: java_property, keywords: [.getProperty], call: '[eE]nv\w*\.getProperty'}
- {fact: java_property, keywords: ['@ConfigProperty'], call: '^@ConfigProperty', data: {option: name, raises: true}}
- {fact: spring_value, keywords: ['"${', '@Value'], call: '^@(?!Pattern|Mapping|Select|Query|\w+Param)\w+'}
- fact: helper_call
  keywords: ['("']
  hint: '\("[A-Z][A-Z0-9]*_[A-Z0-9_]+"|[eE]nv\w*\("[A-Z]'
  call: '^(?:\w+\.)?(?!getenv$)\w+'
