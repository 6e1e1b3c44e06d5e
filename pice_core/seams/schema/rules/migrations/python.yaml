# Alembic
- fact: alembic
  keywords: &alembic [down_revision]
  rule:
    kind: assignment
    inside: {kind: expression_statement, inside: {kind: module}}
    all: [{has: {field: left, regex: '^(down_)?revision$', pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]
  data:
    NAME=revision: revision $VALUE
    otherwise: after $VALUE
- fact: alembic
  keywords: *alembic
  rule:
    any:
      - {kind: function_definition, has: {field: name, pattern: $NAME}, inside: {kind: module}}
      - {kind: call, has: {field: function, kind: identifier, pattern: $CALLED}}
  data:
    CALLED: call $CALLED
    NAME=\w*downgrade\w*: skip
    NAME!=upgrade\w*: define $NAME
- fact: alembic
  keywords: [batch_alter_table]
  rule:
    kind: with_statement
    has:
      kind: with_clause
      has: {stopBy: end, kind: call, pattern: $VALUE, has: {field: function, regex: batch_alter_table$}}
  data: {otherwise: within $0|$table_name}
- fact: alembic
  keywords: *alembic
  rule:
    kind: call
    has:
      field: function
      pattern: $CALLED
      regex: (^|\.)([[:word:]]+_(table|column)[[:word:]]*|Column|Table|execute|exec_driver_sql|create_all|create)$
  data:
    callee=create_table: create $0|$table_name; within $0|$table_name
    callee=Column TABLE=.*: add $TABLE $name|$0
    callee=Table: skip
    callee=drop_table: drop $0|$table_name
    callee=rename_table: rename $0|$old_table_name $1|$new_table_name
    CALLED=op\.add_column: add $0|$table_name $1.name|$1.0|$column.name|$column.0|?; skip
    CALLED=op\.drop_column: remove $0|$table_name $1|$column_name
    CALLED=op\.alter_column: move $0|$table_name $1|$column_name $new_column_name
    callee=add_column TABLE=.*: add $TABLE $0.name|$0.0|$column.0|?; skip
    callee=drop_column TABLE=.*: remove $TABLE $0|$column_name
    callee=alter_column TABLE=.*: move $TABLE $0|$column_name $new_column_name; skip
    callee=\w*add_column\w* 0!=\? 1.callee=Column: add $0 $*.0; skip
    callee=\w*drop_column\w* 0!=\? 1: remove $0 $*
    callee=execute|exec_driver_sql 0.callee!=select|update|insert|delete|where|values: run sql $0
    CALLED=_\w+:  # a helper of its own, which is followed
    callee!=batch_alter_table|execute|\w*(has|get|exists)\w*: doubt
- fact: alembic
  keywords: [create_table]
  rule:
    any: [{kind: call}, {kind: list_splat}, {kind: identifier}]
    pattern: $VALUE
    not: {nthChild: 1}
    inside: {kind: argument_list, inside: {kind: call, has: {field: function, regex: op\.create_table$}}}
  data:
    VALUE.text!=[\w.]*(Column|Constraint|Index)\(.*: blur $TABLE

# Django, whose record of the schema goes by the names of models and fields
- fact: django
  keywords: &django [migrations.Migration, migrations/ & class Migration(]
  rule: {kind: class_definition, has: {field: name, regex: ^Migration$}}
- fact: django
  keywords: *django
  rule:
    kind: tuple
    inside:
      kind: list
      inside: {kind: assignment, has: {field: left, regex: ^(dependencies|replaces)$, pattern: $NAME}}
  data:
    NAME=replaces: replaces $1
    otherwise: after $1
- fact: django
  keywords: [database_operations, managers]
  rule: {kind: keyword_argument, has: {field: name, regex: ^(database_operations|managers)$}}
  data: {otherwise: skip}
- fact: django
  keywords: *django
  rule:
    kind: call
    has: {field: function, regex: '(^|\.)([A-Z][[:word:]]*Model[[:word:]]*|(Add|Remove|Rename|Alter)[[:word:]]*Field|RunSQL)$'}
    not: {inside: {kind: function_definition, stopBy: end}}
  data:
    callee=\w*Create\w*Model options.proxy=True: view $name|$0
    callee=\w*Create\w*Model options.managed=False: view $name|$0
    callee=\w*Create\w*Model: create $name|$0; within $name|$0; store $name|$0 $options.db_table
    callee=\w*Delete\w*Model: drop $name|$0
    callee=RenameModel: rename $old_name|$0 $new_name|$1
    callee=AlterModelTable: store $name|$0 $table|$1
    callee=(Add|Alter)\w*Field field.callee=\w*ManyToMany\w*: add $model_name|$0 $name|$1
    callee=(Add|Alter)\w*Field: add $model_name|$0 $name|$1 $field.db_column|$2.db_column|$name|$1
    callee=Remove\w*Field: remove $model_name|$0 $name|$1
    callee=Rename\w*Field: move $model_name|$0 $old_name|$1 $new_name|$2
    callee=RunSQL: hint sql $0; hint sql $sql
- fact: django
  keywords: [CreateModel]
  rule: {kind: tuple, inside: {kind: list}, has: {kind: call, nthChild: {position: 2, ofRule: {not: {kind: comment}}}}}
  data:
    TABLE=.*: add $TABLE $0 $1.db_column|$0; skip
