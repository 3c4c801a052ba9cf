package io.freshet.lakehouse;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.freshet.testing.Services;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;

/** Reads the shared REST catalog's tables with nothing but Iceberg's own library. */
final class LakeReader implements AutoCloseable {
    private final RESTCatalog catalog = new RESTCatalog();

    LakeReader() {
        Map<String, String> properties = new HashMap<>(Services.restCatalog().icebergProperties());
        properties.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
        catalog.initialize("reader", properties);
    }

    Table table(String namespace, String name) {
        return catalog.loadTable(TableIdentifier.of(namespace, name));
    }

    /** The rows of a snapshot; none if its id is null. */
    static List<Record> rows(Table table, Long snapshotId) throws IOException {
        if (snapshotId == null) {
            return List.of();
        }
        try (CloseableIterable<Record> rows =
                IcebergGenerics.read(table).useSnapshot(snapshotId).build()) {
            return Lists.newArrayList(rows);
        }
    }

    /** Some columns of a row, with spaces between. A time is in seconds since 1970, and a number has no trailing zeros. */
    static String line(Record row, String columns) {
        return Splitter.on(' ')
                .splitToStream(columns)
                .map(row::getField)
                .map(LakeReader::text)
                .collect(Collectors.joining(" "));
    }

    static String text(Object value) {
        if (value instanceof OffsetDateTime time) {
            return Long.toString(time.toEpochSecond());
        }
        return value instanceof BigDecimal number ? number.stripTrailingZeros().toPlainString() : String.valueOf(value);
    }

    @Override
    public void close() throws IOException {
        catalog.close();
    }
}
