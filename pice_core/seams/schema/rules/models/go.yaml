- fact: gorm
  keywords: &gorm ['gorm:"', gorm.Model, TableName(), AutoMigrate(, "model & struct {", "entit & struct {"]
  rule:
    any:
      - {kind: type_spec, all: [{has: {field: name, pattern: $NAME}}, {has: {field: type, kind: struct_type}}]}
      - {kind: selector_expression, regex: \.AutoMigrate$}
      - kind: method_declaration
        all:
          - has: {field: name, regex: ^TableName$}
          - has: {field: receiver, has: {stopBy: end, kind: type_identifier, pattern: $OWNER}}
          - has: {field: body, has: {stopBy: end, kind: return_statement, has: {pattern: $VALUE, kind: expression_list}}}
  data:
    NAME: model $NAME
    OWNER: table $VALUE $OWNER
    otherwise: creates columns
- fact: gorm
  keywords: *gorm
  rule:
    kind: field_declaration
    all:
      - has: {field: type, pattern: $TYPE}
      - any: [{has: {field: name, pattern: $NAME}}, {kind: field_declaration}]
      - any: [{has: {field: tag, pattern: $TAG}}, {kind: field_declaration}]
  data:
    TAG=.*gorm:"(-|->)[":;].*: maybe ~$NAME; skip
    NAME!=.* TYPE=gorm\.Model: base gorm.Model
    NAME!=.* TAG!=.*embeddedPrefix.*: base $TYPE.word
    TAG=.*embeddedPrefix:(?P<PREFIX>\w+).*: embedded $NAME $PREFIX $TYPE.word
    TAG=.*gorm:"[^"]*embedded.*: embedded $NAME _ $TYPE.word
    NAME=[a-z_].*: skip
    TAG=.*many2many:(?P<JOIN>\w+).*: join $NAME $JOIN
    TAG=(?i).*(foreignKey|polymorphic|references):.*: virtual $NAME
    TAG=(?i).*primary_?key.* TAG=.*column:(?P<COLUMN>\w+).*: column $NAME $COLUMN; trait keyed
    TAG=(?i).*primary_?key.*: column $NAME ~$NAME; trait keyed
    TAG=.*column:(?P<COLUMN>\w+).*: column $NAME $COLUMN
    TYPE=\*?([a-z]+\d*|\[\]byte|(time|sql|uuid|gorm|datatypes|decimal|null|pq|json)\.\w+): column $NAME ~$NAME
    TAG=.*gorm:"[^"]*(type|serializer):.*: column $NAME ~$NAME
    otherwise: maybe ~$NAME; skip
