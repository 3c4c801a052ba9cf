package io.freshet.connectors;

import static io.freshet.connectors.Embedded.kafka;
import static io.freshet.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Futures;
import io.freshet.testing.KafkaService;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kafka's formats and a topic's mishaps, through SQL. */
@Timeout(300)
class KafkaTablesIT {
    private static final String EVENT = """
            {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[
            {'field':'price','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'4'}},
            {'field':'due','type':'int64','name':'io.debezium.time.Timestamp'}]}]},'payload':%s}""";

    private final KafkaService kafka = Services.kafka();
    private final String topic = Services.uniqueName();
    private Embedded db;

    @BeforeEach
    void open(@TempDir Path home) {
        db = new Embedded(home);
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void debeziumEventsKeepATableAndItsViewThroughARestart() {
        db.run(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, price DECIMAL(10, 4), due TIMESTAMP, body VARCHAR) WITH (%s) FORMAT DEBEZIUM ENCODE JSON",
                kafka(topic));
        db.run("CREATE MATERIALIZED VIEW v AS SELECT count(*) AS n, sum(length(body)) AS bytes FROM t");
        String rows = "SELECT id, price, due, length(body) FROM t ORDER BY id";
        send(
                0,
                "{'id':1}",
                EVENT.formatted("{'op':'r','after':{'id':1,'price':'BAg=','due':253402300799000,'body':'"
                        + "x".repeat(100_000) + "'}}"));
        send(0, "{'id':2}", "{'op':'c','after':{'id':2,'price':'2.5','body':'b'}}");
        send(0, "{'id':3}", "{'op':'c','after':{'id':3,'body':'c'}}");
        assertThat(db.fresh(rows))
                .containsExactly("1|0.1032|9999-12-31 23:59:59|100000", "2|2.5000|null|1", "3|null|null|1");

        db.restart(() -> {
            send(
                    0,
                    "{'id':1}",
                    "{'op':'u','before':null,'after':{'id':1,'price':1,'body':'__debezium_unavailable_value','added':1}}");
            send(0, "{'id':5}", "{'op':'u','before':{'id':2},'after':{'id':5,'price':'retyped','body':'b'}}");
            send(0, "{'id':3}", "{'op':'d','before':{'id':3},'after':null}");
            send(0, "{'id':3}", null);
        });
        assertThat(db.fresh(rows)).containsExactly("1|1.0000|null|100000", "5|null|null|1");
        assertThat(db.run("SELECT * FROM v")).containsExactly("2|100001");
        assertThat(db.run("SELECT relation_name, column_name FROM system.errors"))
                .containsExactly("t|price");

        send(0, null, "{'op':'t'}");
        assertThat(db.fresh("SELECT * FROM v")).containsExactly("0|null");
        send(0, "{'id':1}", "{'op':'c','after':{'id':1}}");
        assertThat(db.fresh(rows)).containsExactly("1|null|null|null");
    }

    @Test
    void aStrictDebeziumTableStopsAtADroppedOrRetypedColumnAndKeepsItsRows() {
        db.run(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, body VARCHAR, n INTEGER) WITH (%s, on_error = 'fail') FORMAT DEBEZIUM ENCODE JSON",
                kafka(topic));
        send(0, null, EVENT.formatted("{'op':'c','after':{'id':1,'body':'a','n':1}}"));
        db.run("FLUSH");
        send(0, null, EVENT.formatted("{'op':'c','after':{'id':2,'n':2}}"));
        assertThatThrownBy(() -> db.run("FLUSH")).hasMessageContainingAll("column \"body\"", "has dropped");
        assertThat(db.run("SELECT * FROM t")).containsExactly("1|a|1");
        db.run("ALTER TABLE t DROP COLUMN body");
        assertThat(db.fresh("SELECT * FROM t ORDER BY id")).containsExactly("1|1", "2|2");
        send(0, null, EVENT.formatted("{'op':'u','after':{'id':1,'n':'one'}}"));
        assertThatThrownBy(() -> db.run("FLUSH")).hasMessageContaining("column \"n\"");
        assertThat(db.run("SELECT * FROM t ORDER BY id")).containsExactly("1|1", "2|2");
    }

    @Test
    void anUpsertTableFollowsACompactedTopicPastAbortedTransactionsAndIntoNewPartitions() throws Exception {
        kafka.admin()
                .createTopics(List.of(new NewTopic(topic, 1, (short) 1)
                        .configs(Map.of(
                                "cleanup.policy", "compact", "segment.ms", "1000", "min.cleanable.dirty.ratio", "0"))))
                .all()
                .get();
        kafka.awaitPartitions(topic, 1);
        long past = System.currentTimeMillis() - 60_000;
        try (KafkaProducer<String, String> producer = kafka.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            for (int n = 0; n < 30; n++) {
                producer.send(new ProducerRecord<>(
                        topic, 0, past, n == 0 ? "9" : String.valueOf(n % 3), "{\"n\":" + n + "}"));
            }
            producer.commitTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, 0, past, "1", "{\"n\":-1}"))
                    .get();
            producer.abortTransaction();
        }
        eventually(() -> {
            Thread.sleep(750);
            send(0, "8", null);
            assertThat(Topics.committed(kafka.address(), topic))
                    .filteredOn(message -> message.value() != null)
                    .hasSize(4);
        });
        db.run("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER) WITH (%s) FORMAT UPSERT ENCODE JSON", kafka(topic));
        assertThat(db.fresh("SELECT * FROM t ORDER BY id")).containsExactly("0|27", "1|28", "2|29", "9|0");

        kafka.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all()
                .get();
        kafka.awaitPartitions(topic, 2);
        db.restart(() -> {
            send(0, "2", "{'n':30}");
            send(1, "2", "{'n':31}");
            send(1, "0", null);
        });
        assertThat(db.fresh("SELECT * FROM t ORDER BY id")).containsExactly("1|28", "2|31", "9|0");
        assertThat(db.run("SELECT * FROM system.errors")).isEmpty();
    }

    @Test
    void includesTheOtherPartsOfAMessageAndCommitsOffsetsForLagMonitors() {
        db.run("""
                CREATE SOURCE s (n INTEGER) INCLUDE key INCLUDE timestamp AS sent INCLUDE partition INCLUDE offset
                INCLUDE header 'trace' VARCHAR AS trace INCLUDE header AS headers
                WITH (%s, properties.group.id = '%s') FORMAT PLAIN ENCODE JSON""", kafka(topic), topic);
        db.run("CREATE MATERIALIZED VIEW v AS SELECT * FROM s");
        db.run(
                "CREATE TABLE latest (n INTEGER, PRIMARY KEY (k)) INCLUDE key AS k WITH (%s) FORMAT UPSERT ENCODE JSON KEY ENCODE TEXT",
                kafka(topic));
        try (KafkaProducer<String, String> producer = kafka.producer(Map.of())) {
            producer.send(new ProducerRecord<>(
                    topic,
                    0,
                    1500L,
                    "k",
                    "{\"n\":1}",
                    List.of(new RecordHeader("trace", new byte[] {'a'}), new RecordHeader("trace", new byte[] {'b'}))));
            producer.send(new ProducerRecord<>(topic, 0, 2000L, "k", "{\"n\":2}"));
        }
        assertThat(
                        db.fresh(
                                "SELECT n, _rw_kafka_key, sent, _rw_kafka_partition, _rw_kafka_offset, trace, (headers[1]).value FROM v ORDER BY n"))
                .containsExactly(
                        "1|\\x6b|1970-01-01 00:00:01.5+00|0|0|b|\\x61", "2|\\x6b|1970-01-01 00:00:02+00|0|1|null|null");
        assertThat(db.run("SELECT k, n FROM latest")).containsExactly("k|2");
        for (String group : List.of(topic, "freshet-default-latest")) {
            eventually(() -> assertThat(kafka.admin()
                            .listConsumerGroupOffsets(group)
                            .partitionsToOffsetAndMetadata()
                            .get()
                            .get(new TopicPartition(topic, 0)))
                    .extracting(OffsetAndMetadata::offset)
                    .isEqualTo(2L));
        }
    }

    @Test
    void messagesThatExpireUnreadStopATableByNameAndItsRowsStay() {
        db.run("CREATE TABLE t (id INTEGER PRIMARY KEY) WITH (%s) FORMAT UPSERT ENCODE JSON", kafka(topic));
        send(0, "1", "{}");
        db.run("FLUSH");
        db.restart(() -> {
            List.of("2", "3", "4").forEach(key -> send(0, key, "{}"));
            Futures.getUnchecked(kafka.admin()
                    .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                    .all());
        });
        assertThatThrownBy(() -> db.run("FLUSH"))
                .hasMessageContainingAll(topic, "offsets 1 to 2 were deleted unread", "SKIP LOST");
        assertThat(db.run("SELECT * FROM t")).containsExactly("1");
        db.run("ALTER TABLE t RESUME SKIP LOST");
        assertThat(db.fresh("SELECT * FROM t ORDER BY id")).containsExactly("1", "4");
    }

    /** Single quotes stand for double ones. */
    private void send(int partition, String key, String value) {
        try (KafkaProducer<String, String> producer = kafka.producer(Map.of())) {
            Futures.getUnchecked(producer.send(new ProducerRecord<>(
                    topic,
                    partition,
                    key == null ? null : key.replace('\'', '"'),
                    value == null ? null : value.replace('\'', '"'))));
        }
    }
}
