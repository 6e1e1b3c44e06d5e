# The fields of an entry are explained in ../rows.py.

# sqlx, pgx and Bun
- language: go
  keywords: ['db:"', 'bun:"']
  row: '^type (?P<name>\w+) struct \{(?P<body>(?:\n(?!\}).*)*)'
  table: 'bun:"table:(\w+)'
  column: '^\t\w.*\b(?:db|bun):"(?!table:|rel:|m2m:)(\w+)(?!.*scanonly)'

# sqlx
- language: rust
  keywords: [FromRow]
  row: 'FromRow.*\n(?:[#/].*\n){0,12}(?:pub\S* )?struct (?P<name>\w+).*\{(?P<body>(?:\n(?!\}).*)*)'
  column: 'sqlx\(rename = "(\w+)".*\n.*|sqlx\((?:skip|default|flatten).*\n.*|^ {4}(?:pub\S* )?(?:r#)?(\w+):'

# Active Record
- language: ruby
  keywords: [< ApplicationRecord, "ActiveRecord::Base"]
  row: '^class (?P<name>\w+) < (?:ApplicationRecord|ActiveRecord::Base)$(?P<body>(?s:(?!.*abstract_class).*))'
  table: 'table_name = ["'':]?(\w+)'
  column: '^  (?:(?:validates\w*|enum|encrypts|serialize|normalizes)[ (]+:?(\w+)|belongs_to .*foreign_key\W+(\w+)|belongs_to :(?P<key>\w+)(?!.*,$))'
  methods: '(?:def|attr_\w+|attribute|has_\w+|belongs_to|delegate|store\w*|alias\w*|acts_as\w+) ([^\n]*(?:,\n[^\n]*)*)'
  needs_a_table: true

# Spring Data JDBC and R2DBC, and MyBatis-Plus
- language: java
  keywords: [data.relational, "@TableName"]
  row: '^(?P<body>@Table(?s:.{1,600}?)(?:class|record) (?P<name>\w+)(?s:.*))'
  table: '@Table(?:Name)?\((?:\w+ = )?"(\w+)'
  column: '@(?:Column|TableField|TableId)\((?:value = )?"(\w+)"[^;]*|(?:@Transient|@MappedCollection|exist = false)[^;]*|^\s+private (?:final )?\w+ (\w+)(?: =.*)?;'

# Kysely's types
- language: javascript
  keywords: [Generated<]
  row: '^(?:export )?interface (?P<name>\w+?)(?:Table)? \{(?P<body>(?:\n(?!\}).*)*)'
  column: '^(?:  |\t|    )(\w+)\??:'

# Waterline
- language: javascript
  keywords: ["\n  attributes: {"]
  row: '^module\.exports = \{(?P<body>(?s:.*))'
  table: 'tableName: ["''](\w+)'
  column: '^ {4}\w+: \{[^{}]*columnName: ["''](\w+)|^ {4}(\w+): \{[^{}]*\b(?:type|model):'

# Objection's JSON schema
- language: javascript
  keywords: [jsonSchema]
  row: 'class (?P<name>\w+) extends (?P<body>(?s:(?=.*tableName).*))'
  table: 'tableName\W+(?:return )?["''](\w+)'
  column: '^ {6,8}(\w+): \{ ?type:'

# Tortoise and peewee
- language: python
  keywords: [tortoise, peewee]
  row: '^class (?P<name>\w+)\(.*Model.*\):(?P<body>(?:\n(?:[ \t].*)?)*)'
  table: 'table(?:_name)? = ["''](\w+)'
  column: '^ {4}.*(?:source_field|column_name)=["''](\w+)|^ {4}(?P<key>\w+)(?::.*)? = [\w.]*(?:ForeignKey|OneToOne)Field|^ {4}(\w+)(?::.*)? = (?!.*ManyToMany)[\w.]*Field\('
