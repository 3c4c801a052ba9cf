package io.freshet.connectors;

import static io.freshet.connectors.Embedded.kafka;
import static io.freshet.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Futures;
import io.freshet.testing.Services;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class AvroIT {
    private static final String ID = "{'name':'id','type':'int'}";

    private final String topic = Services.kafka().createTopic(1);
    private final String values = topic + "-value";
    private RegistryServer registry;
    private Embedded db;

    @BeforeEach
    void open(@TempDir Path home) throws IOException {
        registry = new RegistryServer();
        db = new Embedded(home);
    }

    @AfterEach
    void close() {
        db.close();
        registry.close();
    }

    @Test
    void infersColumnsOfEveryTypeAndReportsBrokenMessages() throws IOException {
        String create = "CREATE SOURCE s WITH (%s) FORMAT PLAIN ENCODE AVRO (%s)";
        assertThatThrownBy(() -> db.run(create, kafka(topic), registry.options()))
                .hasMessageContaining("no subject \"" + values + "\"");
        int id = registry.register(values, """
                {'name':'yes','type':'boolean'}, {'name':'big','type':'long'}, {'name':'single','type':'float'},
                {'name':'wide','type':'double'}, {'name':'maybeText','type':['null','string']}, {'name':'raw','type':'bytes'},
                {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':10,'scale':4}},
                {'name':'dated','type':{'type':'int','logicalType':'date'}},
                {'name':'clock','type':{'type':'int','logicalType':'time-millis'}},
                {'name':'instant','type':{'type':'long','logicalType':'timestamp-millis'}},
                {'name':'stamp','type':{'type':'long','logicalType':'local-timestamp-micros'}},
                {'name':'colour','type':{'type':'enum','name':'Colour','symbols':['RED','BLUE']}},
                {'name':'list','type':{'type':'array','items':['null','int']}},
                {'name':'counts','type':{'type':'map','values':'long'}},
                {'name':'pair','type':{'type':'record','name':'Pair','fields':[{'name':'a','type':'int'}]}},
                {'name':'either','type':['int','string']}""");
        assertThatThrownBy(() -> db.run(create, kafka(topic), registry.options().replace("made-up", "wrong")))
                .hasMessageContaining("refused access")
                .hasMessageNotContaining("wrong-secret");
        db.run(create, kafka(topic), registry.options());
        db.run("CREATE MATERIALIZED VIEW v AS SELECT * FROM s");
        byte[] good = registry.message(id, """
                {'yes':true,'big':-9223372036854775808,'single':0.1,'wide':1e300,'maybeText':{'string':'é🚚'},'raw':'\\u0000ÿ',
                'price':'\\u0004\\b','dated':19782,'clock':1500,'instant':253402300799000,'stamp':-1,'colour':'BLUE',
                'list':[{'int':1},null],'counts':{'a':2},'pair':{'a':3},'either':{'string':'x'}}""");
        send(null, Arrays.copyOf(good, good.length - 1));
        send(null, new byte[] {'{', '}'});
        send(null, new byte[] {0, 0, 0, 0, 9, 1});
        send(null, good);

        assertThat(db.fresh("""
                SELECT yes, big, single, wide, "maybeText", raw, price, dated, clock, instant, stamp, colour, list, counts['a'],
                  (pair).a, either FROM v""")).containsExactly("""
                t|-9223372036854775808|0.1|1e+300|é🚚|\\x00ff|0.1032|2024-02-29|00:00:01.5|9999-12-31 23:59:59+00|\
                1969-12-31 23:59:59.999999|BLUE|{1,NULL}|2|3|"x\"""");
        assertThat(db.run("SELECT reason FROM system.errors ORDER BY origin"))
                .containsExactly(
                        "invalid Avro: the message ends before its schema does",
                        "invalid Avro: the message does not begin with a zero byte and a schema's id",
                        "the schema registry has no schema 9");
        assertThat(db.run("SHOW CREATE SOURCE s").toString()).doesNotContain("made-up-secret");
    }

    @Test
    void followsAnEvolvingSchemaAndSkipsNothingWhileTheRegistryIsDown() throws IOException {
        int first = registry.register(values, ID + ",{'name':'name','type':'string'}");
        int second = registry.register(values, """
                {'name':'id','type':'long'}, {'name':'title','type':'string','aliases':['name']},
                {'name':'stars','type':'int','default':3}, {'name':'size','type':'int'}""");
        send(null, registry.message(first, "{'id':1,'name':'a'}"));
        send(null, registry.message(second, "{'id':2,'title':'b','stars':5,'size':7}"));
        db.run("CREATE TABLE t (*) WITH (%s) FORMAT PLAIN ENCODE AVRO (%s)", kafka(topic), registry.options());
        String rows = "SELECT * FROM t ORDER BY id";
        assertThat(db.fresh(rows)).containsExactly("1|a|3|null", "2|b|5|7");

        int third = registry.register(
                values,
                "{'name':'added','type':'string'},{'name':'size','type':'int'},{'name':'title','type':'string'}," + ID);
        registry.setDown(true);
        send(null, registry.message(third, "{'added':'x','size':8,'title':'c','id':3}"));
        assertThatThrownBy(() -> db.run("FLUSH")).hasMessageContainingAll("schema registry", "503");
        db.restart(() -> registry.setDown(false));
        assertThat(db.fresh(rows)).endsWith("3|c|3|8").hasSize(3);

        int fourth =
                registry.register(values, ID + ",{'name':'title','type':'string'},{'name':'added','type':'string'}");
        db.run("ALTER TABLE t ADD COLUMN added VARCHAR");
        send(null, registry.message(fourth, "{'id':4,'title':'d','added':'y'}"));
        assertThatThrownBy(() -> db.run("FLUSH")).hasMessageContaining("schema 4 has dropped the field \"size\"");
        assertThat(db.run(rows)).hasSize(3);
        db.run("ALTER TABLE t SET (schema.id = '4')");
        eventually(() -> assertThat(db.fresh(rows)).endsWith("4|d|null|null|y").hasSize(4));
        assertThat(db.run("SELECT * FROM system.errors")).isEmpty();
    }

    @Test
    void takesTheColumnsAndTheKeyOfDebeziumEventsFromTheirSchemas() throws IOException {
        int key = registry.register(topic + "-key", ID);
        int event = registry.register(values, """
                {'name':'before','type':['null',{'type':'record','name':'Value','fields':[{'name':'id','type':'int'},
                  {'name':'due','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}}]}]},
                {'name':'after','type':['null','Value']}, {'name':'op','type':'string'}""");
        db.run("CREATE TABLE t (*) WITH (%s) FORMAT DEBEZIUM ENCODE AVRO (%s)", kafka(topic), registry.options());
        String change = "{'before':null,'after':{'Value':{'id':%d,'due':%d}},'op':'%s'}";
        send(registry.message(key, "{'id':1}"), registry.message(event, change.formatted(1, 1, "r")));
        send(registry.message(key, "{'id':2}"), registry.message(event, change.formatted(2, 1, "c")));
        send(registry.message(key, "{'id':1}"), registry.message(event, change.formatted(1, 5, "u")));
        send(registry.message(key, "{'id':2}"), null);
        assertThat(db.fresh("SELECT * FROM t")).containsExactly("1|1970-01-01 00:00:00.000005");
    }

    @Test
    void aNullableColumnThatDebeziumDropsStopsTheTable() throws IOException {
        String event =
                "{'name':'after','type':{'type':'record','name':'Value','fields':[%s]}}, {'name':'op','type':'string'}";
        int older = registry.register(values, event.formatted(ID));
        registry.register(values, event.formatted(ID + ",{'name':'note','type':['null','string'],'default':null}"));
        db.run(
                "CREATE TABLE t (*, PRIMARY KEY (id)) WITH (%s) FORMAT DEBEZIUM ENCODE AVRO (%s)",
                kafka(topic), registry.options());
        send(null, registry.message(older, "{'after':{'id':1},'op':'c'}"));
        assertThat(db.fresh("SELECT * FROM t")).containsExactly("1|null");

        int later = registry.register(values, event.formatted("{'name':'id','type':'long'}"));
        send(null, registry.message(later, "{'after':{'id':2},'op':'c'}"));
        assertThatThrownBy(() -> db.run("FLUSH")).hasMessageContaining("dropped the field \"note\"");
        db.run("ALTER TABLE t DROP COLUMN note");
        assertThat(db.fresh("SELECT * FROM t ORDER BY id")).containsExactly("1", "2");
    }

    private void send(byte[] key, byte[] value) {
        try (KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", Services.kafka().address()),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            Futures.getUnchecked(producer.send(new ProducerRecord<>(topic, key, value)));
        }
    }
}
