package io.freshet.connectors;

import static io.freshet.connectors.Changes.row;
import static io.freshet.engine.sink.Op.DELETE;
import static io.freshet.engine.sink.Op.INSERT;
import static io.freshet.engine.sink.Op.UPDATE_DELETE;
import static io.freshet.engine.sink.Op.UPDATE_INSERT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.connectors.kafka.KafkaSinkConnector;
import io.freshet.engine.FreshetException;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.testing.KafkaService;
import io.freshet.testing.Services;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(180)
class KafkaSinkIT {
    private static final Schema SCHEMA = Schema.of(new Field("id", Type.BIGINT), new Field("v", Type.VARCHAR));

    private final KafkaService kafka = Services.kafka();
    private final String topic = kafka.createTopic(1);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PLAIN    | json | {"id":1}={"id":1,"v":"a"} {"id":1}={"id":1,"v":null}
            UPSERT   | json | {"id":1}={"id":1,"v":"a"} {"id":1}={"id":1,"v":null} {"id":1}=null
            UPSERT   | text | 1={"id":1,"v":"a"} 1={"id":1,"v":null} 1=null
            DEBEZIUM | json | {"id":1}={"before":null,"after":{"id":1,"v":"a"},"op":"c"} {"id":1}={"before":{"id":1,"v":"a"},"after":{"id":1,"v":null},"op":"u"} {"id":1}={"before":{"id":1,"v":null},"after":null,"op":"d"} {"id":1}=null
            """)
    void writesAnInsertAnUpdateAndADelete(String format, String keys, String expected) {
        try (Sink sink = open(format, Map.of("key.encode", keys, "schemas.enable", "false"))) {
            assertThat(sink.resume()).isEqualTo(Sink.NO_EPOCH);
            sink.deliver(1, Changes.of(SCHEMA, row(INSERT, 1, "a")));
            sink.deliver(2, Changes.of(SCHEMA, row(UPDATE_DELETE, 1, "a"), row(UPDATE_INSERT, 1, null)));
            sink.deliver(5, Changes.of(SCHEMA, row(DELETE, 1, null)));
        }
        assertThat(messages().replaceAll(",\"source\":\\{.*?}|,\"ts_ms\":\\d+", ""))
                .isEqualTo(expected);
    }

    @Test
    void aWriterDeposedInMidEpochLeavesNoTraceAndItsSuccessorResumesAtTheLastWholeEpoch() {
        try (Sink old = open("PLAIN", Map.of("key.encode", "text"));
                Sink heir = open("PLAIN", Map.of("key.encode", "text"))) {
            old.resume();
            old.deliver(3, Changes.of(SCHEMA, row(INSERT, 1, "a")));
            Runnable takeOver = () -> {
                assertThat(heir.resume()).isEqualTo(3);
                heir.deliver(4, Changes.of(SCHEMA, row(INSERT, 2, "b")));
            };
            assertThatThrownBy(() -> old.deliver(4, Changes.then(Changes.of(SCHEMA, row(INSERT, 2, "b")), takeOver)))
                    .isInstanceOf(FreshetException.class)
                    .hasMessageContaining("another process has taken over");
        }
        assertThat(messages()).isEqualTo("1={\"id\":1,\"v\":\"a\"} 2={\"id\":2,\"v\":\"b\"}");
        try (Sink next = open("PLAIN", Map.of())) {
            assertThat(next.resume()).isEqualTo(4);
            next.forget();
        }
        try (Sink anew = open("PLAIN", Map.of())) {
            assertThat(anew.resume()).isEqualTo(Sink.NO_EPOCH);
        }
    }

    @Test
    void aRowThatIsTooLargeFailsItsWholeEpochAndNamesTheSetting() {
        try (Sink sink =
                open("PLAIN", Map.of("properties.message.max.bytes", "2000", "properties.compression.codec", "gzip"))) {
            sink.resume();
            assertThatThrownBy(() ->
                            sink.deliver(1, Changes.of(SCHEMA, row(INSERT, 1, "a"), row(INSERT, 2, "x".repeat(3000)))))
                    .hasMessageContainingAll("sink \"s\" cannot write topic " + topic, "properties.message.max.bytes");
        }
        assertThat(messages()).isEmpty();
    }

    private Sink open(String format, Map<String, String> more) {
        Map<String, String> options = new HashMap<>(more);
        options.putAll(Map.of(
                "topic", topic, "properties.bootstrap.server", kafka.address(), "properties.sync.call.timeout", "30s"));
        return new KafkaSinkConnector()
                .open(new SinkSpec("s", topic, SCHEMA, List.of(0), false, options, format, "JSON"));
    }

    private String messages() {
        return Topics.committed(kafka.address(), topic).stream()
                .map(message -> message.key() + "=" + message.value())
                .collect(Collectors.joining(" "));
    }
}
