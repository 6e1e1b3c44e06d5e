import pytest

from tests.seams.schema.projects import after, cases, expect, tidy

ORDER, DB = "src/main/java/shop/Order.java", "src/main/resources/db"
NEXT = f"{DB}/migration/V1_1__next.sql"
ENTITIES = tidy(
    {
        "src/main/java/shop/Keyed.java": """
            import jakarta.persistence.*;
            @MappedSuperclass abstract class Keyed { @Id Long id; }
            """,
        ORDER: """
            import jakarta.persistence.*;
            @Entity @Table(name = "`orders`")
            public class Order extends Keyed {
                private BigDecimal netTotal;
                @Column(name = "state") private String status;
            }
            @Embeddable class Address { String city; }
            // more
            """,
    }
)
FLYWAY = ENTITIES | {
    f"{DB}/migration/V1__init.sql": "create table orders (id bigint, net_total numeric(9, 2), state text);"
}
TOTAL = "    private BigDecimal netTotal;"
NOTE = {ORDER: after(TOTAL, "private String giftNote;")}


def field(text):
    return {ORDER: after(TOTAL, text)}


@cases(
    field=(NOTE, "fail orders.gift_note"),
    both=NOTE | {NEXT: "alter table orders add gift_note text;"},
    undo=(NOTE | {f"{DB}/migration/U1__init.sql": "alter table orders add gift_note text;"}, "fail orders.gift_note"),
    migration=({NEXT: "alter table orders add gift_note text;"}, "fail orders.gift_note"),
    filled_by_the_database=({NEXT: "alter table orders add made timestamp default now();"}, "warn orders.made"),
    from_another_module=NOTE
    | {"gifts/pom.xml": "<project/>", f"gifts/{NEXT}": "alter table orders add gift_note text;"},
    library_table={NEXT: "create table shedlock (name text);"},
    inherited=({"src/main/java/shop/Keyed.java": ("Long id;", "Long id; @Version int turn;")}, "fail orders.turn"),
    not_stored=field('@Transient String a; static int b; transient int c; @Formula("1") int d;'),
    inverse=field('@OneToMany(mappedBy = "order") List<Line> lines; @OneToOne(mappedBy = "order") Bill bill;'),
    owner=(field("@ManyToOne Customer buyer;"), "fail orders.buyer_id"),
    other_key=field("@ManyToOne Country to;") | {NEXT: "alter table orders add to_code text;"},
    join_table=(field('@ManyToMany @JoinTable(name = "order_tags") Set<Tag> tags;'), "fail table order_tags"),
    implicit_join=field("@ManyToMany Set<Tag> tags;") | {NEXT: "create table orders_tags (a int, b int);"},
    embedded=(field("@Embedded Address address;"), "fail orders.city"),
    overridden=field('@Embedded @AttributeOverride(name = "city", column = @Column(name = "town")) Address to;')
    | {NEXT: "alter table orders add town text;"},
    enum=(field("Kind kind;") | {"src/main/java/shop/Kind.java": "enum Kind { A }"}, "warn orders.kind"),
    single_table=({ORDER: ("// more", "@Entity class Gift extends Order { String card; }")}, "fail orders.card"),
    entity=({ORDER: ("// more", "@Entity class LineItem { @Id Long id; }")}, "fail table line_item"),
    plain_class={ORDER: ("// more", "class Summary { String text; }")},
    in_java=NOTE
    | {
        "src/main/java/db/migration/V2__Note.java": """class V2__Note extends BaseJavaMigration {
            void migrate(Context c) { s.execute("alter table orders " + "add gift_note text"); } }"""
    },
)
def test_jpa(edits, wanted):
    expect(FLYWAY, edits, *wanted)


def test_a_collection_named_like_a_table_does_not_hide_its_drift():
    project = FLYWAY | {ORDER: FLYWAY[ORDER].replace(*after(TOTAL, "@OneToMany List<Order> orders;"))}
    expect(project, {NEXT: "alter table orders add gift_note text;"}, "fail orders.gift_note")


def test_hibernate_that_updates_the_schema_needs_no_migration():
    setting = "spring.jpa.hibernate.ddl-auto=update"
    expect(FLYWAY | {"src/main/resources/application.properties": setting}, NOTE)
    expect(FLYWAY | {"src/it/resources/application.properties": setting}, NOTE, "fail orders.gift_note")


MASTER = f"{DB}/changelog/master.xml"
LIQUIBASE = ENTITIES | {
    MASTER: '<databaseChangeLog>\n<include file="classpath:db/changelog/z.xml"/>\n</databaseChangeLog>',
    f"{DB}/changelog/z.xml": """<databaseChangeLog><changeSet id="1"><createTable tableName="orders">
        <column name="id"/><column name="net_total"/><column name="state"/></createTable>
        <rollback><dropTable tableName="orders"/></rollback></changeSet></databaseChangeLog>""",
}
CHANGELOGS = {
    "a.xml": """<databaseChangeLog><changeSet><addColumn tableName="orders"><column name="gift_note"/></addColumn>
        </changeSet></databaseChangeLog>""",
    "b.xml": "<databaseChangeLog><sql><![CDATA[alter table orders add gift_note text]]></sql></databaseChangeLog>",
    "c.yaml": """databaseChangeLog:
        - changeSet: {changes: [{addColumn: {tableName: orders, columns: [{column: {name: gift_note}}]}}]}""",
    "e.yaml": "databaseChangeLog: [changeSet: {changes: [addColumn: {tableName: orders, columns: {name: gift_note}}]}]",
    "d.sql": "--liquibase formatted sql\nalter table orders add gift_note text;\n--rollback drop table orders;",
}


@pytest.mark.parametrize("name", CHANGELOGS)
def test_liquibase_runs_only_what_the_master_includes(name):
    edits = NOTE | {f"{DB}/changelog/{name}": CHANGELOGS[name]}
    expect(LIQUIBASE, edits, "fail orders.gift_note")
    include = f'<include file="{name}" relativeToChangelogFile="true"/></databaseChangeLog>'
    expect(LIQUIBASE, edits | {MASTER: ("</databaseChangeLog>", include)})
