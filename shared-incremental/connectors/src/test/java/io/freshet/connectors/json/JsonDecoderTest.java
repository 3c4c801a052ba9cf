package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonDecoderTest {
    private static final Schema PAIR = Schema.of(new Field("n", Type.INTEGER), new Field("s", Type.VARCHAR));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TIMESTAMPTZ | "2024-02-29T10:30:00Z"              | 2024-02-29 10:30:00+00
            TIMESTAMPTZ | "2024-02-29 10:30"                  | 2024-02-29 10:30:00+00
            TIMESTAMPTZ | "2024-02-29T16:00:00.9999999+0530"  | 2024-02-29 10:30:00.999999+00
            TIMESTAMP   | "2024-02-29T02:30:00-08:00"         | 2024-02-29 10:30:00
            TIMESTAMP   | 1709202600                          | 2024-02-29 10:30:00
            TIMESTAMP   | 1709202600.1234569                  | 2024-02-29 10:30:00.123456
            TIMESTAMP   | 1.7092026e12                        | 2024-02-29 10:30:00
            TIMESTAMP   | "1709202600123"                     | 2024-02-29 10:30:00.123
            TIMESTAMP   | 1709202600123456                    | 2024-02-29 10:30:00.123456
            TIMESTAMP   | 1709202600123456789                 | 2024-02-29 10:30:00.123456
            TIMESTAMP   | -1                                  | 1969-12-31 23:59:59
            TIMESTAMP   | "03/04/2025"                        |
            TIMESTAMP   | "20240229"                          |
            TIMESTAMP   | "2023-02-29T00:00:00Z"              |
            TIMESTAMP   | 1e30                                |
            TIMESTAMP   | true                                |
            DATE        | "2024-02-29"                        | 2024-02-29
            DATE        | 19782                               | 2024-02-29
            DATE        | "03/04/2025"                        |
            DATE        | 1709202600000                       |
            TIME        | "10:30:01.5"                        | 10:30:01.5
            TIME        | 1000000                             | 00:00:01
            TIME        | -1                                  |
            BOOLEAN     | "false"                             | f
            BOOLEAN     | 1                                   | t
            BOOLEAN     | 2                                   |
            SMALLINT    | -32768                              | -32768
            SMALLINT    | 32768                               |
            INTEGER     | "3.0"                               | 3
            INTEGER     | 3.5                                 |
            INTEGER     | ""                                  |
            REAL        | 0.1                                 | 0.1
            DOUBLE      | "NaN"                               | NaN
            DOUBLE      | 1e999                               |
            VARCHAR     | 1.50                                | 1.50
            VARCHAR     | {"a":1}                             |
            VARCHAR     | "\\ud83d"                           |
            VARBINARY   | "\\\\x00ff"                         | \\x00ff
            INTERVAL    | "1 day 02:00:00"                    | 1 day 02:00:00
            INTERVAL    | 5                                   |
            """)
    void convertsAValueOrReportsIt(Kind kind, String json, String expected) {
        Type type = new Type(kind, 0, 0, List.of());
        Decoded decoded = Decoded.of(Schema.of(new Field("v", type)), Map.of(), "{\"v\":" + json + "}");
        Column column = JavaValues.inserts(List.of(type), decoded.rows()).column(0);
        assertThat(TextForms.format(type, column, 0, ZoneOffset.UTC)).isEqualTo(expected);
        assertThat(decoded.errors()).hasSize(expected == null ? 1 : 0);
    }

    @ParameterizedTest
    @CsvSource({
        "milli,1970-01-01T00:00:05Z",
        "micro,1970-01-01T00:00:00.005Z",
        "guess_number_unit,1970-01-01T01:23:20Z",
        "utc_string,"
    })
    void theHandlingModeGivesTheUnitOfAnEpoch(String mode, Instant expected) {
        Schema schema = Schema.of(new Field("t", Type.TIMESTAMPTZ));
        Decoded decoded = Decoded.of(schema, Map.of("timestamptz.handling.mode", mode), "{\"t\":5000}");
        assertThat(decoded.rows()).containsExactly(asList(expected));
        assertThat(decoded.errors()).hasSize(expected == null ? 1 : 0);
    }

    @Test
    void aBadPartOfANestedValueIsNullAndIsNamed() {
        Type stop = Type.struct(
                List.of(new Field("at", Type.INTEGER), new Field("tags", Type.map(Type.INTEGER, Type.BOOLEAN))));
        String message =
                "{\"stops\":[{\"AT\":1,\"tags\":{\"7\":true,\"8\":null,\"07\":false}},null,{\"at\":\"x\",\"tags\":{\"y\":true}}]}";
        Decoded decoded = Decoded.of(Schema.of(new Field("stops", Type.array(stop))), Map.of(), message);
        List<Object> tags = List.of(asList(7L, false), asList(8L, null));
        assertThat(decoded.rows().get(0).get(0)).isEqualTo(asList(asList(1L, tags), null, asList(null, null)));
        assertThat(decoded.errors())
                .containsExactly(new InputError(
                        "0",
                        "stops",
                        "element 3: field \"at\": invalid input for " + Type.INTEGER + ": \"x\"",
                        message));
    }

    @Test
    void errorsSayWhatIsWrongAndWhere() {
        Decoded decoded = Decoded.of(PAIR, Map.of(), "[1]", "{\"s\":\"cut", "{\"n\":1}{", "{\"n\":3000000000}");
        assertThat(decoded.errors())
                .extracting(InputError::reason)
                .containsExactly(
                        "invalid JSON at byte 1: expected a JSON object, found '['; give each row a message or line of its own, with no array around them",
                        "invalid JSON at byte 10: expected a closing quote, found the end of the message",
                        "invalid JSON at byte 8: expected the end of the message, found '{'",
                        "value \"3000000000\" is out of range for " + Type.INTEGER);
    }

    @Test
    void errorsSayHowToMendWhatOrdinaryToolsWrite() {
        Schema schema = Schema.of(new Field("d", Type.DATE));
        List<byte[]> messages = List.of(
                "{\"x\":NaN}".getBytes(UTF_8),
                "{\"x\":-Infinity}".getBytes(UTF_8),
                "{}".getBytes(UTF_16),
                "{\"d\":\"03/04/2025\"}".getBytes(UTF_8));
        assertThat(Decoded.of(Decoded.format(schema, Map.of()), schema, List.of(0), messages)
                        .errors())
                .extracting(error -> error.reason().replaceFirst(".*; ", ""))
                .containsExactly(
                        "JSON has no NaN or Infinity, so write them in quotes",
                        "JSON has no NaN or Infinity, so write them in quotes",
                        "the text is UTF-16, and must be UTF-8",
                        "use ISO 8601, as in 2024-02-29 or 2024-02-29T10:30:00Z");
    }

    @Test
    void onErrorFailStopsAtABadValueOrABrokenMessage() {
        Map<String, String> fail = Map.of("on_error", "fail");
        assertThatThrownBy(() -> Decoded.of(PAIR, fail, "{}", "{\"n\":\"x\"}"))
                .isInstanceOf(FreshetException.class)
                .hasMessageContainingAll("source \"s\"", "column \"n\" (1)");
        assertThatThrownBy(() -> Decoded.of(PAIR, fail, "{")).hasMessageContaining("a broken message (0)");
    }

    @Test
    void acceptsMessagesUpToTheLimitsAndNamesTheLimitBeyond() {
        IntFunction<String> nested = levels -> "{\"x\":" + "[".repeat(levels - 1) + "]".repeat(levels - 1) + "}";
        IntFunction<String> sized = bytes -> "{\"x\":\"" + "a".repeat(bytes - 8) + "\"}";
        Decoded decoded = Decoded.of(
                PAIR,
                Map.of(),
                nested.apply(200),
                nested.apply(201),
                nested.apply(1_000_000),
                sized.apply(16 << 20),
                sized.apply((16 << 20) + 1));
        assertThat(decoded.rows()).hasSize(2);
        assertThat(decoded.errors())
                .extracting(
                        error -> error.origin() + " " + error.reason().replace("the message passes the limit of ", ""))
                .containsExactly("1 200 levels of nesting", "2 200 levels of nesting", "4 16 MiB");
    }

    @Test
    void readsAsManyColumnsAsTheLimitAllows() {
        List<Field> fields = IntStream.range(0, 4097)
                .mapToObj(index -> new Field("c" + index, Type.INTEGER))
                .toList();
        String message = IntStream.range(0, 5000)
                .mapToObj(index -> "\"c" + (4999 - index) + "\":" + (4999 - index))
                .collect(Collectors.joining(",", "{", "}"));
        assertThat(Decoded.of(new Schema(fields.subList(0, 4096)), Map.of(), message, message)
                        .rows())
                .hasSize(2)
                .containsOnly(LongStream.range(0, 4096)
                        .<Object>mapToObj(Long::valueOf)
                        .toList());
        assertThatThrownBy(() -> Decoded.format(new Schema(fields), Map.of())).hasMessageContaining("4,096");
    }

    @Test
    void refusesOtherFormatsByName() {
        assertThatThrownBy(() -> JsonFormat.of(new SourceSpec("s", PAIR, Map.of(), "PLAIN", "AVRO")))
                .hasMessageContaining("FORMAT PLAIN ENCODE AVRO is not supported");
    }

    @Test
    void allocatesNothingButTheBatchEvenWhenKeysMove() {
        Schema schema = Schema.of(
                new Field("n", Type.BIGINT),
                new Field("t", Type.TIMESTAMPTZ),
                new Field("d", Type.decimal(12, 2)),
                new Field("f", Type.DOUBLE));
        int count = 5 * Delta.BATCH_ROWS;
        PackedMessages messages = new PackedMessages(IntStream.range(0, count)
                .mapToObj(index -> index % 2 == 0
                        ? "{\"n\":" + index + ",\"t\":\"2024-02-29T10:30:00Z\",\"d\":1.25,\"f\":0.3}"
                        : "{\"é" + index + "\":[{}],\"f\":2e3,\"D\":\"\\u0037\",\"t\":1709202600,\"N\":3.0}")
                .map(text -> text.getBytes(UTF_8))
                .toList());
        MessageDecoder decoder =
                Decoded.format(schema, Map.of("on_error", "fail")).decoder(List.of(0, 1, 2, 3));
        ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        decoder.decode(messages, error -> {}).toList();

        long before = thread.getCurrentThreadAllocatedBytes();
        decoder.decode(messages.rewind(), error -> {}).toList();
        long columnsAndWeights = 5L * Long.BYTES * count;
        assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(columnsAndWeights + 4L * count);
    }
}
