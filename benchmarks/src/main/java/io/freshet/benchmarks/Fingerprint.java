package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** A bag of rows in brief: how many, and the sum of their hashes. The order of the rows does not matter. */
record Fingerprint(long rows, long hash) {
    static final Fingerprint EMPTY = new Fingerprint(0, 0);

    /** The committed rows of a local table, as Iceberg's own reader sees them. */
    static Fingerprint ofTable(String metadataLocation) throws IOException {
        Fingerprint result = EMPTY;
        try (FileIO io = new HadoopFileIO(new Configuration());
                CloseableIterable<Record> records = IcebergGenerics.read(
                                new BaseTable(new StaticTableOperations(metadataLocation, io), "outcome"))
                        .build()) {
            for (Record record : records) {
                result = result.with(
                        IntStream.range(0, record.size()).mapToObj(record::get).toList());
            }
        }
        return result;
    }

    Fingerprint with(List<Object> row) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        for (Object value : row) {
            String text = String.valueOf(value instanceof OffsetDateTime time ? time.toInstant() : value);
            hasher.putInt(value == null ? -1 : text.length()).putString(text, UTF_8);
        }
        return new Fingerprint(rows + 1, hash + hasher.hash().asLong());
    }
}
