package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** A bag of rows in brief: how many, and the sum of their hashes. The order of the rows does not matter. */
record Fingerprint(long rows, long hash) {
    /** Flink averages decimals to this many places. */
    private static final int PLACES = 6;

    static final Fingerprint EMPTY = new Fingerprint(0, 0);

    /** The committed rows of a local table, as Iceberg's own reader sees them. */
    static Fingerprint ofTable(String metadataLocation) throws IOException {
        Fingerprint result = EMPTY;
        try (FileIO io = new HadoopFileIO(new Configuration())) {
            BaseTable table = new BaseTable(new StaticTableOperations(metadataLocation, io), "outcome");
            // The reader adds the position to each row of a file that has deletes.
            int columns = table.schema().columns().size();
            try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
                for (Record record : records) {
                    result = result.with(
                            IntStream.range(0, columns).mapToObj(record::get).toList());
                }
            }
        }
        return result;
    }

    /** A run's result: a table's metadata file, or a folder of changes, each a sign and values with tabs between. */
    static Fingerprint ofResult(String location) throws IOException {
        if (location.endsWith(".json")) {
            return ofTable(location);
        }
        Fingerprint result = EMPTY;
        for (Path file : MoreFiles.listFiles(Path.of(location))) {
            try (BufferedReader lines = Files.newBufferedReader(file)) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    result = result.with(line.substring(2), line.startsWith("+") ? 1 : -1);
                }
            }
        }
        return result;
    }

    Fingerprint with(List<Object> row) {
        return with(row.stream().map(Fingerprint::text).collect(Collectors.joining("\t")), 1);
    }

    private Fingerprint with(String row, int weight) {
        return new Fingerprint(
                rows + weight,
                hash
                        + weight
                                * Hashing.farmHashFingerprint64()
                                        .hashBytes(row.getBytes(UTF_8))
                                        .asLong());
    }

    /** A form that leaves out what the engines' types disagree on: a number's scale and an instant's offset. */
    private static String text(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return number.setScale(PLACES, java.math.RoundingMode.HALF_UP)
                    .stripTrailingZeros()
                    .toPlainString();
        }
        return String.valueOf(value instanceof OffsetDateTime time ? time.toInstant() : value);
    }
}
