- fact: rails
  keywords: &rails ["ActiveRecord::Migration", "ActiveRecord::Schema", migrate/ & Migration]
  rule:
    any:
      - {kind: superclass, regex: Migration}
      - {kind: call, pattern: $SCHEMA, has: {field: receiver, regex: "^ActiveRecord::Schema"}}
  data: {SCHEMA: snapshot}
- fact: rails
  keywords: [down]
  rule:
    any:
      - {kind: method, has: {field: name, regex: ^down$}}
      - {kind: singleton_method, has: {field: name, regex: ^down$}}
      - {kind: call, has: {field: method, regex: ^down$}}
  data: {otherwise: skip}
- fact: rails
  keywords: *rails
  rule:
    kind: call
    has: {field: method, regex: "^((create|drop|rename|change|add|remove)_|(execute|exec_query|revert)$)"}
    not: {has: {field: receiver, not: {regex: connection$}}}
  data:
    callee=create_table as: view $0
    callee=create_table id=(?i)false: create $0; within $0
    callee=create_table primary_key: create $0; within $0; add $0 $primary_key
    callee=create_table: create $0; within $0; add $0 id
    callee=create_join_table: view $table_name; joins $0 $1; skip
    callee=change_table: within $0
    callee=create_(view|virtual_table): view $0
    callee=drop_(table|view): drop $*; skip
    callee=rename_table: rename $0 $1
    callee=add_column(_with_default)?: add $0 $1
    callee=remove_column: remove $0 $1
    callee=remove_columns: remove $0 $*
    callee=rename_column: move $0 $1 $2
    callee=add_(reference|belongs_to)\w* polymorphic polymorphic!=false: add $0 ${1}_id; add $0 ${1}_type
    callee=add_(reference|belongs_to)\w*: add $0 ${1}_id
    callee=remove_(reference|belongs_to) polymorphic: remove $0 ${1}_id; remove $0 ${1}_type
    callee=remove_(reference|belongs_to): remove $0 ${1}_id
    callee=add_timestamps: add $0 created_at; add $0 updated_at
    callee=remove_timestamps: remove $0 created_at; remove $0 updated_at
    callee=execute|exec_query: run sql $0
    callee=revert: doubt; skip
    callee!=\w*(index|key|constraint|enum|null|default|comment|extension)\w*|change_column: doubt $0|?
- fact: rails
  keywords: [_table]
  rule:
    kind: call
    has: {field: receiver, kind: identifier, pattern: $BUILDER}
    inside: &table-block
      stopBy: end
      any: [{kind: do_block}, {kind: block}]
      has: {field: parameters, has: {kind: identifier, pattern: $BUILDER}}
      inside: {kind: call, has: {field: method, regex: ^(create|change)_table$}}
  data:
    callee=\w*(index|foreign_key|constraint)\w*\??|change\w*|\w+\?:
    callee=timestamps: add $TABLE created_at; add $TABLE updated_at
    callee=remove_timestamps: remove $TABLE created_at; remove $TABLE updated_at
    callee=references|belongs_to polymorphic polymorphic!=false: add $TABLE ${*}_id; add $TABLE ${*}_type
    callee=references|belongs_to: add $TABLE ${*}_id
    callee=remove_(references|belongs_to): remove $TABLE ${*}_id; perhaps $TABLE ${*}_type
    callee=remove: remove $TABLE $*
    callee=rename: move $TABLE $0 $1
    callee=column|primary_key: add $TABLE $0
    callee=attachment|has_attached_file|monetize|money: blur $TABLE
    "0": add $TABLE $*
    otherwise: blur $TABLE
- fact: rails
  keywords: [_table]
  rule: {kind: identifier, pattern: $BUILDER, all: [{inside: {kind: argument_list}}, {inside: *table-block}]}
  data: {otherwise: blur $TABLE}  # a helper is given the table
