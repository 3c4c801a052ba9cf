package io.freshet.runtime;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Rows from any engine as lines of text that compare. */
final class Rows {
    private static final Pattern FRACTION = Pattern.compile("-?\\d+\\.\\d+");

    private Rows() {}

    static String line(List<?> values) {
        return values.stream()
                .map(value -> value == null
                        ? "NULL"
                        : value instanceof BigDecimal number ? number.toPlainString() : value.toString())
                .map(text -> FRACTION.matcher(text).matches()
                        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                        : text)
                .collect(Collectors.joining(" "));
    }

    static List<String> of(Result result) {
        return result.text(ZoneOffset.UTC).stream().map(Rows::line).toList();
    }

    static List<String> sorted(List<String> rows) {
        return rows.stream().sorted().toList();
    }

    /** What Iceberg's own reader finds in a table, sorted. */
    static List<String> of(Table table) {
        return of(table, IcebergGenerics.read(table));
    }

    static List<String> of(Table table, IcebergGenerics.ScanBuilder scan) {
        return sorted(records(scan).stream()
                .map(record -> line(IntStream.range(0, table.schema().columns().size())
                        .mapToObj(record::get)
                        .toList()))
                .toList());
    }

    static List<Record> records(Table table) {
        return records(IcebergGenerics.read(table));
    }

    private static List<Record> records(IcebergGenerics.ScanBuilder scan) {
        try (CloseableIterable<Record> records = scan.build()) {
            return Lists.newArrayList(records);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
