- {fact: read, keywords: [getenv], call: 'System\.getenv(?:\(\)\.get(?:OrDefault)?)?'}
- fact: helper_call
  keywords: [getRequiredProperty]
  call: '[eE]nv\w*\.getRequiredProperty'
  data: {library: required}
- {fact: helper_call, keywords: [getProperty], call: '[eE]nv\w*\.getProperty', data: {library: plain}}
- {fact: spring_value, keywords: ['@Value'], call: '^@Value'}
- fact: helper_call
  keywords: ['("']
  hint: '\("[A-Z][A-Z0-9]*_[A-Z0-9_]+"|[eE]nv\w*\("[A-Z]'
  call: '^(?:\w+\.)?(?!getenv$)\w+'
