- fact: jpa
  keywords: &jpa [jakarta.persistence, javax.persistence]
  rule:
    any: [{kind: class_declaration}, {kind: record_declaration}, {kind: enum_declaration}]
    has: {field: name, pattern: $NAME}
  data:
    "@Subselect/Immutable": model $NAME; trait unmanaged
    "@Entity @Table.name": model $NAME; table ~$@Table.name
    "@Entity": model $@Entity.name|$NAME; trait entity
    "@MappedSuperclass/Embeddable": model $NAME; trait abstract
    otherwise: model $NAME; trait plain
- fact: jpa
  keywords: [extends]
  rule: {kind: superclass, pattern: $BASE}
  data: {'BASE=extends\s+([\w.]*\.)?(?P<CLASS>\w+).*': base $CLASS}
- fact: jpa
  keywords: *jpa
  rule:
    any: [{kind: annotation}, {kind: marker_annotation}]
    has: {field: name, regex: ^(Inheritance|SecondaryTable|(Discriminator|PrimaryKeyJoin)Column|A.*Override)$}
    pattern: $TEXT
  data:
    callee=Inheritance TEXT=.*JOINED.*: trait joined
    callee=Inheritance TEXT=.*TABLE_PER_CLASS.*: trait copied
    callee=DiscriminatorColumn|PrimaryKeyJoinColumn: maybe ~$name
    callee=SecondaryTable: join $name
    callee=AttributeOverride name=(\w+\.)*(?P<FIELD>\w+): renamed $FIELD ~$column.name
    callee=AssociationOverride: trait vague
- fact: jpa
  keywords: *jpa
  rule:
    kind: method_declaration
    all: [{has: {field: name, pattern: $NAME}}, {has: {kind: modifiers, regex: "@[A-Z]"}}]
    regex: ' (get|is)[A-Z][[:word:]]*\(\)'
  data:
    "@Id/EmbeddedId NAME=(get|is)(?P<FIELD>.+)": trait vague; computed $FIELD; maybe $NAME ~$@Column.name|~$FIELD
    "@OneToMany/ManyToMany/ElementCollection NAME=get(?P<FIELD>.+)":
      computed $FIELD; join $NAME ~$@JoinTable/CollectionTable.name|*$FIELD; foreign ~$@JoinColumn.name
    "@Transient/Formula NAME=(get|is)(?P<FIELD>.+)": computed $FIELD; maybe $NAME ~$FIELD
    "@OneToOne.mappedBy NAME=get(?P<FIELD>.+)": computed $FIELD
    "@Column/JoinColumn/ManyToOne NAME=(get|is)(?P<FIELD>.+) @Column/JoinColumn.name":
      computed $FIELD; column $NAME ~$@Column/JoinColumn.name
    "@ManyToOne/OneToOne NAME=get(?P<FIELD>.+)": computed $FIELD; reference $NAME ~${FIELD}_id
    "@Column NAME=(get|is)(?P<FIELD>.+)": computed $FIELD; column $NAME ~$FIELD
- fact: jpa
  keywords: *jpa
  rule:
    kind: field_declaration
    all:
      - has: {field: declarator, has: {field: name, pattern: $NAME}}
      - has: {field: type, pattern: $TYPE}
    not: {has: {kind: modifiers, has: {regex: ^(static|transient)$}}}
  data:
    "@Transient/Formula/JoinFormula/Any": virtual $NAME
    "@OneToMany/ManyToMany/OneToOne.mappedBy": virtual $NAME; foreign ~$@OrderColumn.name
    "@JoinTable/CollectionTable/ManyToMany/ElementCollection": join $NAME ~$@JoinTable/CollectionTable.name|*$NAME
    "@OneToMany": foreign ~$@JoinColumn.name; foreign ~$@OrderColumn.name; join $NAME *$NAME
    "@Column/JoinColumn.table": virtual $NAME
    "@JoinColumns": column ~$@JoinColumns.0.*.name|~$@JoinColumns.value.*.name
    "@MapsId/PrimaryKeyJoinColumn": maybe $NAME ~$@JoinColumn.name|~${NAME}_id; trait shared_key
    "@ManyToOne/OneToOne @JoinColumn.name": column $NAME ~$@JoinColumn.name
    "@ManyToOne/OneToOne": reference $NAME ~${NAME}_id
    "@Embedded/EmbeddedId": embedded $NAME _ $TYPE
    "@Column.name": column $NAME ~$@Column.name
    "@Column/Enumerated/Convert/Id": column $NAME ~$NAME
    ? TYPE=[a-z]+(\[\])?|([\w.]+\.)?(String|Long|Integer|Short|Double|Float|Boolean|Big\w+|UUID|Instant|Date|Timestamp|Duration|(Local|Zoned|Offset)\w+)
    : column $NAME ~$NAME
    otherwise: typed $NAME ~$NAME $TYPE
