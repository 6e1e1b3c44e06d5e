# The fields of an entry are explained in ../shapes.py.
go:
  keywords: ['json:"']
  type: 'type (?P<name>\w+) struct \{(?P<body>(?:\n(?!\}).*)*)'
  fields: ['json:"(\w[\w-]*)']

rust:
  keywords: [erialize]
  type: 'erialize.*\n(?:[#/ )].*\n){0,20}(?:pub\S* )?struct (?P<name>\w+).*\{(?P<body>(?:\n(?!\}).*)*)'
  fields:
    - '\brename = "([\w-]+)".*\n(?:\s*#.*\n)*.*'
    - 'serde\(skip(?:_serializing)?\).*\n.*'
    - '^ {4}(?:pub\S* )?(?:r#)?(\w+):'

java:
  files: &wire_types '(?i)dto|model|schema|type|interface|api|response|request|resource|entit|service|client|payload'
  keywords: ["class ", "record "]
  unless: ["@Entity"] # its fields are renamed with its columns
  type: '\b(?:class|record) (?P<name>[A-Z]\w*\b(?<!Controller)(?<!Service)(?<!Impl))(?P<body>.*(?:\n(?![\w ]*\b(?:class|record) [A-Z]).*)*)'
  fields:
    - '@JsonProperty\((?:value = )?"([\w-]+)"[^;,]*'
    - '@JsonIgnore\b[^;]*'
    - '^\s+(?:private|public|protected) (?:final )?(?!static)[\w.<>\[\], ]+ (\w+)(?: =.*)?;'
    - '(?:^\s+|\A\(|, )(?:@\w+(?:\([^()]*\))? )*[\w.<>\[\]]+ (\w+)(?=,|\s*\)\s*(?:\{\s*\}|implements))' # a record's

python:
  keywords: [pydantic, Serializer, Schema, "Base):", def to_dict, def serialize, def to_json]
  type: '\nclass (?P<name>\w+)\((?!.*table=True).*\):(?P<body>(?:\n(?:[ \t].*)?)*)'
  fields:
    - '^ {4}\w+:.*alias=["''](\w+)'
    - '^ {4}(?!model_config)([a-z]\w*)(?:: (?!Mapped)| = (?:serializers|fields|ma)\.)'
    - '(?:^ {8}fields = [\[(]|^ {12}|(?<=["''],) )["''](\w+)["''](?=[,\])])' # Django REST framework's list
    - '^ {12}["''](\w+)["'']: self\.' # to_dict

javascript:
  files: *wire_types
  keywords: ["interface ", "type ", Dto, DTO, z.object]
  unless: [Generated<] # Kysely's tables
  type: '(?:interface|type|class(?= \w+(?i:dto))|const(?= \w+ = z\.object)) (?P<name>\w+).*\{(?P<body>(?:\n(?!\}).*)*)'
  fields: ['^(?:\t|  |    )(?:readonly |public )?["'']?(\w+)["'']?[?!]?:']

php:
  files: Resource|Transformer
  keywords: [function toArray, function transform]
  type: '\n(?:final )?class (?P<name>\w+)(?P<body>(?s:.*))'
  fields: ['^ {12}["''](\w+)["'']\s*=>']

ruby:
  files: serializer
  keywords: [attribute]
  type: 'class (?:\w+::)*(?P<name>\w+)(?P<body>(?s:.*))'
  fields: ['(?:attributes? |, |,\n\s+|has_many |has_one |belongs_to ):(\w+)']
