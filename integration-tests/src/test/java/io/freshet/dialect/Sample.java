package io.freshet.dialect;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows that every case is computed for. Each column goes through its edge values and NULL, in an order of its own. */
final class Sample {
    /** The session's zone. Some of the times fall where its clocks change. */
    static final ZoneId ZONE = ZoneId.of("America/New_York");

    static final int ROWS = 60;

    private static final String INTEGERS = "0|1|-1|2|7|-15|65|233|12345|2147483647|-2147483648";
    private static final String BIGINTS =
            "0|1|-1|3|250|-1050|4294967296|9007199254740993|9223372036854775807|-9223372036854775808";
    private static final String DECIMALS = "0|1|-1|0.01|0.5|-0.5|2.5|-2.55|19.99|127.5|9999999999.99|-1234567.89";
    private static final String FLOATS =
            "0|-0|1|-1|0.1|0.5|-0.5|2.5|1.005|-3.75|127.5|12345.678|16777217|3e9|1e-7|1e19|3e38|NaN|Infinity|-Infinity";
    private static final String TEXTS =
            "|a|b|ab|abc| a b |a,b,,c|aaa|Émile é|straße|a_b%|x\\y|a\nb|12|\tab\n|\u00a0a\u2003|日本😀語|٣";
    private static final String DATES =
            "1970-01-01|1969-12-31|2024-01-31|2024-02-28|2024-02-29|2023-02-28|2020-02-29|2024-03-10|2024-03-31|2024-04-30|2024-11-03|2021-01-03|2024-12-30|1900-01-01|5000-12-31";
    private static final String TIMES =
            "1970-01-01 00:00:00|1969-12-31 23:59:59.9995|2024-01-31 12:00:00.5|2024-02-29 23:59:59.999999|2023-02-28 10:15:30.123456|"
                    + "2024-03-09 02:30:00|2024-03-10 02:30:00|2024-03-10 07:00:00|2024-03-31 01:30:00|2024-11-02 05:30:00|2024-11-03 01:30:00|2024-11-03 05:30:00|"
                    + "2024-11-03 06:30:00.0005|2024-11-04 06:30:00|2020-12-31 13:05:09.05|1950-06-15 00:00:00.001";

    /** One column. */
    record Values(String name, Type type, List<@Nullable String> texts) {}

    private static final Random RANDOM = new Random(7);

    static final List<Values> COLUMNS = List.of(
            new Values(
                    "id",
                    Type.INTEGER,
                    IntStream.range(0, ROWS).mapToObj(Integer::toString).toList()),
            new Values(
                    "g",
                    Type.INTEGER,
                    IntStream.range(0, ROWS)
                            .mapToObj(row -> Integer.toString((int) Math.sqrt(row)))
                            .toList()),
            column("yes", Type.BOOLEAN, "true|false"),
            column("tiny", Type.INTEGER, "0|1|-1|2|-3|12|35|-50|64|100|127|-128"),
            column("small", Type.INTEGER, "0|1|-1|97|500|-1500|32767|-32768"),
            column("i", Type.INTEGER, INTEGERS),
            column("i2", Type.INTEGER, INTEGERS),
            column("b", Type.BIGINT, BIGINTS),
            column("b2", Type.BIGINT, BIGINTS),
            column("d", Type.decimal(12, 2), DECIMALS),
            column("d2", Type.decimal(12, 2), DECIMALS),
            column(
                    "w",
                    Type.decimal(30, 10),
                    "0|1|-0.0000000001|0.00000005|2.5|-1234.56789|9007199254740993.5|99999999999999999999.9999999999"),
            column(
                    "fine",
                    Type.decimal(38, 37),
                    "0|0.5|-0.1|1e-37|3.1415926535897932384626433832795028842|-9.9999999999999999999999999999999999999"),
            column("huge", Type.decimal(38, 0), "0|7|-1000000000000000000001|99999999999999999999999999999999999999"),
            column("r", Type.REAL, FLOATS),
            column("r2", Type.REAL, FLOATS),
            column("f", Type.DOUBLE, FLOATS + "|1e300|0.49999999999999994"),
            column("f2", Type.DOUBLE, FLOATS),
            column("s", Type.VARCHAR, TEXTS),
            column("s2", Type.VARCHAR, "|a|b|ab|aa|,| |é|%b|a_"),
            column(
                    "num",
                    Type.VARCHAR,
                    "|0|1|-7|+5| 12 |007|128|1.9|-.5|2.|.|1.005|1e3|1d|3000000000|99999999999999999999|1e400|NaN|Infinity|inf|true|F| t|yes|0x1F|1_0|ab"),
            column(
                    "day",
                    Type.VARCHAR,
                    "|2024-02-29|2023-02-29|2024-1-5| 2024-01-05 |2024-03|2024|24-01-05|2024-03-10 02:30:00|2024-11-03 01:30:00|2024-01-05 1:2|"
                            + "2024-12-31 23:59:59.9999995|2024-01-05 10:00:00.12|2024-01-05T10:00:00|2024-01-05 10:00:00 +05:30|2024-01-05 10:00 Europe/Paris|2024-01-05 24:00:00|01/05/2024"),
            column(
                    "json",
                    Type.VARCHAR,
                    "|1|\"t\"|null|{\"a\": 1.50}|{\"a\": \"x\\u00e9\", \"b\": {\"c\": true}}|{\"a\": null, \"l\": [1, 2e3]}|{\"a\": [1], \"x y\": 7}|[5]|[]|[[1, 2], {}, 3] x|[1, |"
                            + "{\"a\": 1, \"a\": 2}|{\"a\": 3, broken|{\"b\": {\"d\": {\"c\": 1}}, \"l\": {\"1\": 9}}|nonsense"),
            column(
                    "url",
                    Type.VARCHAR,
                    "|https://u@example.com:8080/a%20b/c?q=x+y%26&e&q=2#top|/path?e=|mailto:a@example.com|http://a_b.example/|not a url"),
            column(
                    "iso",
                    Type.VARCHAR,
                    "|2024-02-29|2023-02-29|2024-01-05T10|2024-01-05T10:15Z|2024-01-05T10:15:30.1239+05:30|2024-01-05t10:15:30-0800|2024-01-05 10:15:30|2024-03-10T02:30:00|2024-11-03T01:30:00|ab|2024|2024-3|2024-1-5T1:2|2024-060|2024-W09|2024-W09-4T10.5|2024-01-05T10:15,25+01|2024-01-05T|2024-01-05TZ|2023-W53"),
            column("bin", Type.VARBINARY, "\\x|\\x00|\\x616263|\\xff80"),
            column("dt", Type.DATE, DATES),
            column("dt2", Type.DATE, DATES),
            column("ts", Type.TIMESTAMP, TIMES),
            column("ts2", Type.TIMESTAMP, TIMES),
            column("tz", Type.TIMESTAMPTZ, TIMES),
            column("tz2", Type.TIMESTAMPTZ, TIMES),
            column("t", Type.TIME, "00:00:00|12:00:00.5|01:02:03.456789|23:59:59.999999"),
            column("ints", Type.array(Type.INTEGER), "{}|{1}|{3,2,1}|{NULL,7}"),
            column("pairs", Type.map(Type.VARCHAR, Type.INTEGER), "|a=1|b=2,a=3"));

    private Sample() {}

    static Schema schema() {
        return new Schema(COLUMNS.stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList());
    }

    /** The times with a zone are in UTC. */
    static Delta rows() {
        List<Column> columns = new ArrayList<>();
        for (Values values : COLUMNS) {
            ColumnBuilder builder = ColumnBuilder.of(values.type(), ROWS);
            for (String text : values.texts()) {
                if (text == null) {
                    builder.appendNull();
                } else if (values.type().kind() == Kind.MAP) {
                    JavaValues.append(
                            values.type(),
                            builder,
                            entries(text).entrySet().stream()
                                    .map(entry -> List.of(entry.getKey(), Long.valueOf(entry.getValue())))
                                    .toList());
                } else {
                    TextForms.parse(values.type(), text, ZoneOffset.UTC, builder);
                }
            }
            columns.add(builder.build());
        }
        return Delta.inserts(ROWS, columns);
    }

    static Map<String, String> entries(String map) {
        return Splitter.on(',').omitEmptyStrings().withKeyValueSeparator('=').split(map);
    }

    /** A query of the rows, given how a host writes a value that may be NULL. */
    static String query(List<Values> columns, BiFunction<Type, @Nullable String, String> literal) {
        return IntStream.range(0, ROWS)
                .mapToObj(row -> columns.stream()
                        .map(column ->
                                literal.apply(column.type(), column.texts().get(row)))
                        .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(
                        ", ",
                        "SELECT * FROM (VALUES ",
                        columns.stream().map(Values::name).collect(Collectors.joining(", ", ") AS v (", ")"))));
    }

    /** The values of one row that an expression mentions. */
    static String mentioned(String sql, int row) {
        return COLUMNS.stream()
                .filter(column -> Pattern.compile("\\b" + column.name() + "\\b")
                        .matcher(sql)
                        .find())
                .map(column -> column.name() + "=" + column.texts().get(row))
                .collect(Collectors.joining(", "));
    }

    private static Values column(String name, Type type, String values) {
        List<@Nullable String> distinct = new ArrayList<>(Splitter.on('|').splitToList(values));
        distinct.add(null);
        List<@Nullable String> texts = Lists.newArrayList(Iterables.limit(Iterables.cycle(distinct), ROWS));
        Collections.shuffle(texts, RANDOM);
        return new Values(name, type, texts);
    }
}
