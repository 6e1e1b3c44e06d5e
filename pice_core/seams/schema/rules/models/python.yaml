# SQLAlchemy, Flask-SQLAlchemy and SQLModel
- fact: sqlalchemy
  keywords: &sqlalchemy
    [Column(, "Mapped[", mapped_column, SQLModel, sqlmodel, table=True,
     __tablename__, DeclarativeBase, declarative, MetaData(, model_class, = db.Model, create_all]
  rule:
    any:
      - {kind: class_definition, has: {field: name, pattern: $NAME}}
      - kind: assignment
        inside: {kind: expression_statement, inside: {kind: module}}
        all:
          - has: {field: left, pattern: $NAME}
          - has: {field: right, pattern: $VALUE, regex: '^[[:word:].]*(declarative_base|MetaData|SQLAlchemy)\(|^db\.Model$'}
      - {kind: call, has: {field: function, regex: (^|\.)Table$}}
      - {kind: attribute, regex: (db|metadata)\.create_all$, pattern: $CREATES}
  data:
    CREATES: creates tables
    callee=Table autoload_with:
    callee=Table 0!=\? 1.text=\w+: model $0; table $0; base $1.text
    callee=Table 0!=\? 1: model $0; table $0
    callee=SQLAlchemy model_class: model db.Model; base $model_class.word; trait abstract heritable
    callee=SQLAlchemy:
    VALUE.text=db\.Model: model $NAME; base db.Model; trait abstract
    NAME: model $NAME; base $cls.word
- fact: sqlalchemy
  keywords: *sqlalchemy
  rule: &bases
    any: [{kind: identifier}, {kind: attribute}, {kind: subscript}, {kind: call}, {kind: keyword_argument}]
    pattern: $BASE
    inside: {kind: argument_list, inside: {kind: class_definition}}
  data:
    BASE=table\s*=\s*True: trait entity annotations
    BASE=\w+\s*=.*:
    BASE=db\.Model: base db.Model; base db:Model  # `db` is Flask's extension, or a module
    BASE=(\w+\.)*?(?P<CLASS>(\w+\.)?\w+)([(\[].*)?: base $CLASS
- fact: sqlalchemy
  keywords: *sqlalchemy
  rule:
    kind: assignment
    inside: &class-body {kind: expression_statement, inside: {kind: block, inside: {kind: class_definition}}}
    all:
      - has: {field: left, kind: identifier, pattern: $NAME}
      - any: [{has: {field: type, pattern: $TYPE}}, {not: {has: {field: type, kind: type}}}]
      - any: [{has: {field: right, pattern: $VALUE}}, {kind: assignment}]
  data:
    NAME=__tablename__ VALUE=None:
    NAME=__tablename__: table $VALUE
    NAME=__abstract__ VALUE=True: trait abstract
    NAME=__table__|__bind_key__: trait unmanaged
    NAME=__table_args__ VALUE.text=.*is_view.*: trait unmanaged
    NAME=__\w+|model_config|metadata:
    TYPE=(\w+\.)?ClassVar.*:
    callee=[rR]elationship|\w*_proxy|synonym|query_expression|PrivateAttr|\w*_relationship: virtual $NAME
    "@relationship": virtual $NAME
    "@Column/mapped_column.name": column $NAME $@Column/mapped_column.name
    "@Column/mapped_column.0.text=[\"'].*": column $NAME $@Column/mapped_column.0
    "@Column/mapped_column.0.text=[A-Z_]{4,} @Column/mapped_column.0!=\\?": column $NAME $@Column/mapped_column.0
    "@Column/mapped_column": column $NAME
    callee=column_property|composite|deferred: virtual $NAME
    TYPE=["']?(\w+\.)?Mapped\b.* VALUE: likely $NAME
    TYPE=["']?(\w+\.)?Mapped\b.*: column $NAME
    TYPE NAME!=_.*: annotated $NAME $sa_column_kwargs.name|$NAME
    callee=\w*[cC]ol(umn)?\w*: likely $NAME
    VALUE=None: virtual $NAME
    callee: maybe $NAME
- fact: sqlalchemy
  keywords: [declared_attr]
  rule:
    kind: function_definition
    follows: {kind: decorator, regex: declared_attr, stopBy: end}
    all:
      - has: {field: name, pattern: $NAME}
      - has: {field: body, has: {stopBy: end, kind: return_statement, has: {pattern: $VALUE, nthChild: 1}}}
  data:
    NAME=__tablename__: trait named
    callee=Column|mapped_column 0.text=["'].*: column $NAME $0
    callee=Column|mapped_column: column $NAME
    NAME!=__\w+: maybe $NAME
- fact: sqlalchemy
  keywords: [Table(]
  rule:
    any: [{kind: call}, {kind: list_splat}]
    inside: {kind: argument_list, inside: {kind: call, has: {field: function, regex: (^|\.)Table$}}}
  data:
    callee=Column: column $name|$0
    callee!=\w*(Constraint|Index|MetaData): trait open

# Django
- fact: django
  keywords: &django
    [(models.Model, (Model), abstract = True, proxy = True, AbstractUser, on_delete=, CharField(, TextField(,
     BooleanField(, IntegerField(, DateTimeField(, JSONField(, ManyToManyField(, /models & models import, /models & class Meta]
  rule:
    kind: class_definition
    has: {field: name, pattern: $NAME}
    not: {inside: {kind: function_definition, stopBy: end}}
  data: {NAME!=Meta: model $NAME}
- fact: django
  keywords: *django
  rule: *bases
  data:
    BASE=\w+\s*=.*|.*\.Meta:
    BASE=(\w*models\.)Model: base models.Model
    BASE=(\w+\.)*?(?P<CLASS>(\w+\.)?\w+)([(\[].*)?: base $CLASS
- fact: django
  keywords: *django
  rule:
    kind: assignment
    inside:
      kind: expression_statement
      inside: {kind: block, inside: {kind: class_definition, has: {field: name, pattern: $OWNER}}}
    all: [{has: {field: left, kind: identifier, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]
  data:
    OWNER=Meta NAME=abstract VALUE=True: trait abstract
    OWNER=Meta NAME=proxy VALUE=True: trait unmanaged
    OWNER=Meta NAME=managed VALUE!=True: trait elsewhere
    OWNER=Meta NAME=app_label: trait app=$VALUE
    OWNER=Meta NAME=db_table: table $VALUE
    OWNER=Meta:
    NAME=_?output_field:  # of a query expression
    callee=\w*Generic\w+|ImageSpecField|ImageRatioField|CompositePrimaryKey|ForeignObject|\w*Manager|as_manager: maybe $NAME
    callee=HistoricalRecords: join $NAME *Historical$OWNER
    callee=\w*(Field|ForeignKey) VALUE.text=models\..*: column $NAME $db_column|$NAME; trait fields
    callee=(Char|Text|\w*Integer|Boolean|Date|DateTime|Decimal|Float|JSON|Array|UUID|Email|URL|Slug|File|Image)Field:
      column $NAME $db_column|$NAME
    # A project's own field may keep more columns, named after it.
    callee=\w*(ForeignKey|(OneToOne|ManyToMany|Char|Text|Date|Time|JSON|File|Image|Money)Field):
      column $NAME $db_column|$NAME; maybe $NAME ${NAME}_*
    callee=\w*Field: likely $NAME $db_column|$NAME; maybe $NAME ${NAME}_*; maybe $NAME _${NAME}_*
    VALUE=None: virtual $NAME
    callee: maybe $NAME
