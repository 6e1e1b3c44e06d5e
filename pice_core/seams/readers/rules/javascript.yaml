- fact: listener
  keywords: [.listen(, ' serve(', .serve(, "\nserve("]
  call: '\b(?:app|server|http|fastify|\w+Server|\))\.listen|\bserve'
  data: {option: port, argument: 0}
