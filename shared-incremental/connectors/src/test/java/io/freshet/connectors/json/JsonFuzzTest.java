package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextParser;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs of like messages, so that keys are predicted, with random changes of shape and random damage. */
class JsonFuzzTest {
    private static final Type INNER =
            Type.struct(List.of(new Field("a", Type.BIGINT), new Field("text", Type.array(Type.VARCHAR))));
    private static final Schema SCHEMA = Schema.of(
            new Field("a", Type.INTEGER),
            new Field("A", Type.BIGINT),
            new Field("text", Type.VARCHAR),
            new Field("größe", Type.decimal(9, 2)),
            new Field("a_rather_long_column_name", Type.decimal(38, 10)),
            new Field("ratio", Type.DOUBLE),
            new Field("list", Type.array(INNER)),
            new Field("inner", INNER));
    private static final List<String> KEYS = List.of(
            "a",
            "A",
            "\\u0061",
            "text",
            "TEXT",
            "Text",
            "größe",
            "GRÖßE",
            "a_rather_long_column_name",
            "a_rather_LONG_column_name",
            "a_rather_lone_column_name",
            "ratio",
            "list",
            "inner",
            "",
            "other",
            "\\udc00",
            "k".repeat(90));
    private static final List<String> PIECES = List.of(
            "x",
            "plain words",
            "1",
            "0",
            "é",
            "€",
            "🚚",
            "\\n",
            "\\\"",
            "\\\\",
            "\\/",
            "\\b\\f\\r\\t",
            "\\u00e9",
            "\\u20AC",
            "\\u0000",
            "\\ud83d\\ude9a",
            "\\ud83d",
            "\u007f",
            "}",
            ",");
    private static final List<String> NUMBERS = List.of(
            "0",
            "-0",
            "-0.0",
            "3.0",
            "1e2",
            "1E-2",
            "2.5e+1",
            "0.005",
            "9999999.995",
            "2147483647",
            "2147483648",
            "-2147483648",
            "9223372036854775807",
            "9223372036854775808",
            "-9223372036854775808",
            "123456789012345678901234567.89");
    private static final byte[] DAMAGE =
            HexFormat.of().parseHex("7b7d5b5d222c3a5c2d2b2e653031752009000a0d1f7f808f909fa0bfc0c1c2e0edeff0f4f5ff");

    @Test
    void agreesWithJacksonOnRowsAndErrors() {
        int rows = 0;
        int broken = 0;
        for (int seed = 0; seed < Integer.getInteger("freshet.fuzz.seeds", 60); seed++) {
            Random random = new Random(seed);
            List<Integer> columns =
                    random.ints(random.nextInt(12), 0, SCHEMA.size()).boxed().toList();
            List<byte[]> messages = messages(random);
            Decoded decoded = Decoded.of(Decoded.format(SCHEMA, Map.of()), SCHEMA, columns, messages);
            JacksonOracle oracle = new JacksonOracle(SCHEMA, columns, messages);

            assertThat(decoded.errors().stream()
                            .map(error -> error.origin() + " " + error.column())
                            .toList())
                    .as("errors of seed %d", seed)
                    .isEqualTo(oracle.errors);
            assertThat(decoded.rows()).as("rows of seed %d", seed).isEqualTo(oracle.rows);
            rows += oracle.rows.size();
            broken += messages.size() - oracle.rows.size();
        }
        assertThat(broken).isBetween(rows / 10, rows);
    }

    /** With no key columns, every row image is an upsert, so the plain format's oracle serves. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            DEBEZIUM | {"op":"c","after":                                  | }
            DEBEZIUM | {"schema":{"fields":[]},"payload":{"op":"r","after": | }}
            UPSERT   | {"schema":{},"payload":                             | }
            """)
    void keyedFormatsAgreeWithJacksonInsideTheirEnvelopes(String format, String opening, String closing) {
        List<Integer> columns = List.of(0, 1, 2, 5, 6, 7);
        Schema table = SCHEMA.select(columns);
        List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
        JsonFormat keyed = JsonFormat.of(new SourceSpec("s", table, Map.of(), format, "JSON"));
        for (int seed = 0; seed < Integer.getInteger("freshet.fuzz.seeds", 60) / 6; seed++) {
            Random random = new Random(seed);
            List<byte[]> images = Stream.generate(
                            () -> object(random, random, 0).getBytes(UTF_8))
                    .limit(200)
                    .toList();
            List<byte[]> events = images.stream()
                    .map(image -> Bytes.concat(opening.getBytes(UTF_8), image, closing.getBytes(UTF_8)))
                    .toList();
            List<Integer> shifted = all.stream()
                    .map(column -> column + KeyedChanges.FIRST_COLUMN)
                    .toList();
            Decoded decoded = Decoded.of(keyed, KeyedChanges.schema(table), shifted, events);
            JacksonOracle oracle = new JacksonOracle(table, all, images);
            assertThat(decoded.rows()).as("rows of seed %d", seed).isEqualTo(oracle.rows);
            assertThat(decoded.errors())
                    .map(error -> error.origin() + " " + error.column())
                    .isEqualTo(oracle.errors);

            List<byte[]> damaged =
                    events.stream().map(event -> damage(event, random)).toList();
            assertThat(Decoded.of(keyed, KeyedChanges.schema(table), shifted, damaged)
                            .errors())
                    .map(error -> error.origin() + " " + error.column())
                    .as("damaged events of seed %d", seed)
                    .containsAll(new JacksonOracle(table, List.of(), damaged).errors);
        }
    }

    @Test
    void acceptsExactlyTheUtf8ThatTheJdkAccepts() {
        List<byte[]> messages = new ArrayList<>();
        for (int lead = 0x80; lead <= 0xFF; lead++) {
            for (int second : new int[] {'a', 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0}) {
                for (int more = 0; more <= 3; more++) {
                    String text = "{\"text\":\"" + (char) lead + (char) second + "\u0080".repeat(more) + "\"}";
                    messages.add(text.getBytes(ISO_8859_1));
                }
            }
        }
        assertThat(Decoded.of(Decoded.format(SCHEMA, Map.of()), SCHEMA, List.of(2), messages)
                        .rows())
                .isNotEmpty()
                .isEqualTo(new JacksonOracle(SCHEMA, List.of(2), messages).rows);
    }

    @Test
    void theTimestampShortcutAgreesWithTheGeneralParser() {
        Random random = new Random(1);
        TextParser parser = new TextParser();
        CommonTimestamps shortcut = new CommonTimestamps();
        int taken = 0;
        long second = 0;
        for (int round = 0; round < 50_000; round++) {
            second = round % 4 == 0 ? random.nextLong(-62_000_000_000L, 253_000_000_000L) : second + 7;
            String time = Instant.ofEpochSecond(second).toString().replace("Z", "")
                    + pick(List.of("", ".5", ".123", ".123456789"), random)
                    + pick(List.of("", "Z", "+05:30", "-11:00", "+0100"), random);
            byte[] text = time.getBytes(UTF_8);
            text[random.nextInt(text.length)] = (byte) "0123456789/:-+ TZ.".charAt(random.nextInt(18));
            long micros = shortcut.parse(text, 0, text.length);
            if (micros != CommonForms.OTHER) {
                taken++;
                assertThat(parser.parseTimestamptz(text, 0, text.length, ZoneOffset.UTC) ? parser.value() : null)
                        .as(() -> new String(text, UTF_8))
                        .isEqualTo(micros);
            }
        }
        assertThat(taken).isGreaterThan(5000);
    }

    private static List<byte[]> messages(Random random) {
        List<byte[]> messages = new ArrayList<>();
        long shape = 0;
        while (messages.size() < 400) {
            shape = random.nextInt(6) == 0 ? random.nextLong() : shape;
            String text =
                    random.nextInt(40) == 0 ? space(random) : object(new Random(shape), random, 0) + space(random);
            byte[] bytes = ((random.nextInt(30) == 0 ? "\uFEFF" : "") + text).getBytes(UTF_8);
            messages.add(bytes.length > 0 && random.nextInt(3) == 0 ? damage(bytes, random) : bytes);
        }
        return messages;
    }

    private static byte[] damage(byte[] bytes, Random random) {
        int at = random.nextInt(bytes.length);
        int kind = random.nextInt(4);
        ByteArrayOutputStream damaged = new ByteArrayOutputStream();
        damaged.write(bytes, 0, at);
        if (kind < 2) {
            damaged.write(DAMAGE[random.nextInt(DAMAGE.length)]);
        }
        int resume = kind == 0 ? at : kind == 3 ? bytes.length : at + 1;
        damaged.write(bytes, resume, bytes.length - resume);
        return damaged.toByteArray();
    }

    private static String object(Random shape, Random random, int depth) {
        StringJoiner members = new StringJoiner(",", "{", space(shape) + "}");
        for (int left = shape.nextInt(depth == 0 ? 10 : 4); left > 0; left--) {
            members.add(space(shape)
                    + '"'
                    + pick(KEYS, shape)
                    + '"'
                    + space(shape)
                    + ':'
                    + space(shape)
                    + value(random, depth + 1));
        }
        return members.toString();
    }

    private static String value(Random random, int depth) {
        return switch (random.nextInt(depth > 3 ? 7 : 10)) {
            case 0 -> pick(List.of("null", "true", "false"), random);
            case 1 -> pick(NUMBERS, random);
            case 2 -> '"' + pick(NUMBERS, random) + '"';
            case 3 -> String.valueOf(random.nextLong() >> random.nextInt(64));
            case 4 -> String.valueOf(random.nextGaussian() * Math.pow(10, random.nextInt(14) - 4));
            case 5, 6 ->
                Stream.generate(() -> pick(PIECES, random))
                        .limit(random.nextInt(6))
                        .collect(Collectors.joining("", "\"", "\""));
            case 7 ->
                Stream.generate(() -> space(random) + value(random, depth + 1))
                        .limit(random.nextInt(4))
                        .collect(Collectors.joining(",", "[", "]"));
            default -> object(random, random, depth);
        };
    }

    private static String space(Random random) {
        return pick(List.of("", "", "", " ", "\t", "\r\n  "), random);
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
