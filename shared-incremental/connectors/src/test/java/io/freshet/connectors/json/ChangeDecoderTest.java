package io.freshet.connectors.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeDecoderTest {
    private static final Schema TABLE = Schema.of(new Field("id", Type.INTEGER), new Field("v", Type.VARCHAR));
    private static final List<String> ID = List.of("id");
    private static final Map<String, Type> TYPES = Map.of(
            "decimal", Type.decimal(10, 4),
            "timestamp", Type.TIMESTAMP,
            "timestamptz", Type.TIMESTAMPTZ,
            "date", Type.DATE,
            "time", Type.TIME,
            "interval", Type.INTERVAL,
            "bytea", Type.VARBINARY,
            "jsonb", Type.JSONB,
            "varchar", Type.VARCHAR,
            "bigint", Type.BIGINT);

    @Test
    void upsertTakesItsKeyInEverySpelling() {
        ChangeLog log = ChangeLog.of(
                "UPSERT",
                TABLE,
                ID,
                Map.of(),
                "{'id':1}=>{'id':1,'v':'a'}",
                "2=>{'v':'b'}",
                "'3'=>{'id':99,'v':'c'}",
                "{'schema':{'type':'int32'},'payload':4}=>{'schema':{'type':'struct'},'payload':{'v':'d'}}",
                "{'id':5,'v':'e'}",
                "{'ID':1}=>",
                "2=>null",
                "{'id':null}=>{'v':'f'}",
                " ");
        assertThat(log.changes())
                .containsExactly(
                        "set [1, a]",
                        "set [2, b]",
                        "set [3, c]",
                        "set [4, d]",
                        "set [5, e]",
                        "delete [1, null]",
                        "delete [2, null]",
                        "set [null, f]");
        assertThat(log.errors()).isEmpty();
    }

    @Test
    void aTextKeyIsTakenAsItIsAndAColumnMayBeCalledPayload() {
        Schema table = Schema.of(
                new Field("id", Type.VARCHAR), new Field("schema", Type.VARCHAR), new Field("payload", Type.VARCHAR));
        assertThat(ChangeLog.of("UPSERT", table, ID, Map.of(), "007=>{'schema':'s','payload':'p'}", "a\\n=>")
                        .changes())
                .containsExactly("set [007, s, p]", "delete [a\\n, null, null]");
        assertThat(ChangeLog.of("UPSERT", table, ID, Map.of("key.encode", "text"), "{'a':1}=>{}")
                        .changes())
                .containsExactly("set [{\"a\":1}, null, null]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            UPSERT   | x=>{'id':1}                                         | key column "id"
            UPSERT   | {'other':1}=>{'id':1}                               | has no field "id"
            UPSERT   | {'id':=>{'id':1}                                    | key is broken
            UPSERT   | {'v':'a'}                                           | does not have it
            UPSERT   | =>                                                  | has no key
            UPSERT   | 1=>[1]                                              | expected a JSON object
            DEBEZIUM | {'id':1,'v':'a'}                                    | use FORMAT UPSERT
            DEBEZIUM | {'op':'x'}                                          | none of c, r, u, d
            DEBEZIUM | {'op':'c','after':null}                             | no object in "after"
            DEBEZIUM | {'op':'d','before':null}                            | neither in "before" nor
            DEBEZIUM | {'op':'u','before':{'id':1},'after':{'id':'x'}}     | key column "id"
            """)
    void aMessageWithoutAGoodKeyOrOperationChangesNothingAndIsReported(String format, String message, String reason) {
        ChangeLog log = ChangeLog.of(format, TABLE, ID, Map.of(), message);
        assertThat(log.changes()).isEmpty();
        assertThat(log.errors()).singleElement().asString().startsWith("0 null").contains(reason);
    }

    @Test
    void debeziumEventsWithAndWithoutTheirEnvelope() {
        ChangeLog log = ChangeLog.of(
                "DEBEZIUM",
                TABLE,
                ID,
                Map.of(),
                "{'before':null,'after':{'id':1,'v':'a'},'op':'r'}",
                "{'payload':{'after':{'id':1,'v':'b'},'op':'u'}}",
                "{'schema':null,'payload':{'before':{'id':1,'v':'b'},'after':{'id':2,'v':'b'},'op':'u'}}",
                "{'before':{'id':2,'v':null},'after':{'id':2,'v':'__debezium_unavailable_value'},'op':'u'}",
                "{'before':{'id':2,'v':{}},'after':null,'op':'d'}",
                "{'id':2}=>",
                "=>",
                "{'schema':null,'payload':null}",
                "{'id':3}=>{'before':null,'op':'d'}",
                "{'op':'m','message':{}}",
                "{'op':'t'}",
                "{'after':{'id':4,'v':'__debezium_unavailable_value'},'op':'c'}");
        assertThat(log.changes())
                .containsExactly(
                        "set [1, a]",
                        "set [1, b]",
                        "delete [1, null]",
                        "set [2, b]",
                        "set [2, null] but {1}",
                        "delete [2, null]",
                        "delete [2, null]",
                        "delete [3, null]",
                        "truncate",
                        "set [4, null]");
        assertThat(log.errors()).singleElement().asString().startsWith("11 v").contains("REPLICA IDENTITY FULL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            decimal     | 'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'4'} | 'BAg='  | 0.1032
            decimal     | 'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'} | '/w=='  | -0.0100
            varchar     | 'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'3'} | '1234'  | -2658.824
            decimal     | 'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'} | 1.5     | 1.5000
            decimal     | 'name':'io.debezium.data.VariableScaleDecimal'   | {'scale':1,'value':'BAg='} | 103.2000
            decimal     | 'type':'string'                                  | '1234'                     | 1234.0000
            timestamp   | 'name':'io.debezium.time.Timestamp'              | 253402300799000            | 9999-12-31 23:59:59
            timestamp   | 'name':'org.apache.kafka.connect.data.Timestamp' | -1                         | 1969-12-31 23:59:59.999
            timestamptz | 'name':'io.debezium.time.MicroTimestamp'         | 5                          | 1970-01-01 00:00:00.000005+00
            timestamp   | 'name':'io.debezium.time.NanoTimestamp'          | 1999                       | 1970-01-01 00:00:00.000001
            bigint      | 'name':'io.debezium.time.Timestamp'              | 12                         | 12
            timestamptz | 'name':'io.debezium.time.ZonedTimestamp'         | '2024-01-01T02:00:00+02:00'| 2024-01-01 00:00:00+00
            timestamp   | 'name':'io.debezium.time.Date'                   | 19782                      | 2024-02-29 00:00:00
            varchar     | 'name':'io.debezium.time.Date'                   | 19782                      | 2024-02-29
            time        | 'name':'io.debezium.time.Time'                   | 1500                       | 00:00:01.5
            interval    | 'name':'io.debezium.time.MicroDuration'          | -90000000                  | -00:01:30
            interval    | 'name':'io.debezium.time.Interval'               | 'P1Y2M3DT4H5M6.78S'        | 1 year 2 mons 3 days 04:05:06.78
            bytea       | 'type':'bytes'                                   | 'AP8='                     | \\x00ff
            jsonb       | 'name':'io.debezium.data.Json'                   | '[1,2]'                    | [1, 2]
            jsonb       | 'type':'string'                                  | '[1,2]'                    | "[1,2]"
            timestamp   | 'name':'io.debezium.time.Timestamp'              | 9223372036825200000        |
            """)
    void aDeclaredLogicalTypeDecides(String type, String declaration, String value, String expected) {
        ChangeLog log = ChangeLog.of("DEBEZIUM", table(TYPES.get(type)), ID, Map.of(), declared(declaration, value));
        assertThat(log.changes()).containsExactly("set [1, " + expected + "]");
        assertThat(log.errors()).hasSize(expected == null ? 1 : 0);
    }

    @Test
    void aColumnThatTheEventsSchemaLacksIsReportedUnlessItWasDroppedHere() {
        Field price = new Field("$price", Type.INTEGER);
        Schema table = Schema.of(TABLE.field(0), TABLE.field(1), price, price.droppedAt(3));
        ChangeLog log = ChangeLog.of("DEBEZIUM", table, ID, Map.of(), declared("'type':'string'", "'a'"));
        assertThat(log.changes()).containsExactly("set [1, a, null, null]");
        assertThat(log.errors()).singleElement().asString().contains("$price");
    }

    @Test
    void eachMessageIsReadByItsOwnSchemaDownToNestedValues() {
        String decimals =
                "'type':'array','items':{'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'%d'}}";
        assertThat(ChangeLog.of(
                                "DEBEZIUM",
                                table(Type.array(TYPES.get("decimal"))),
                                ID,
                                Map.of(),
                                declared(decimals.formatted(4), "['BAg=',null]"),
                                "{'op':'c','after':{'id':1,'v':['1032']}}",
                                declared(decimals.formatted(4), "['BAg=']"),
                                declared(decimals.formatted(3), "['BAg=']"))
                        .changes())
                .containsExactly(
                        "set [1, {0.1032,NULL}]", "set [1, {1032.0000}]", "set [1, {0.1032}]", "set [1, {1.0320}]");
    }

    @Test
    void withoutASchemaTheOptionsDecide() {
        String event = "{'op':'c','after':{'id':1,'v':%s}}";
        Schema decimal = table(TYPES.get("decimal"));
        assertThat(ChangeLog.of("DEBEZIUM", decimal, ID, Map.of(), event.formatted("'BAg='"))
                        .errors())
                .singleElement()
                .asString()
                .contains("decimal.handling.mode = 'precise'");
        assertThat(ChangeLog.of(
                                "DEBEZIUM",
                                decimal,
                                ID,
                                Map.of("decimal.handling.mode", "precise"),
                                event.formatted("'BAg='"))
                        .changes())
                .containsExactly("set [1, 0.1032]");
        assertThat(ChangeLog.of(
                                "DEBEZIUM",
                                table(Type.TIMESTAMP),
                                ID,
                                Map.of("timestamptz.handling.mode", "milli"),
                                event.formatted("253402300799000"))
                        .changes())
                .containsExactly("set [1, 9999-12-31 23:59:59]");
    }

    private static Schema table(Type type) {
        return Schema.of(TABLE.field(0), new Field("v", type));
    }

    private static String declared(String declaration, String value) {
        return "{'schema':{'fields':[{'field':'after','fields':[{'field':'V'," + declaration
                + "}]}]},'payload':{'op':'c','after':{'id':1,'v':" + value + "}}}";
    }
}
