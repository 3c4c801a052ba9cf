package io.freshet.spark.stream;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.definition.Subscription;
import io.freshet.spark.bridge.Scala;
import io.freshet.spark.bridge.SparkErrors;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.internal.connector.SupportsStreamingUpdateAsAppend;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A table as the end of a stream, or as the start of one.
 *
 * @param schema the columns of that stream
 */
@SuppressWarnings("deprecation")
public record StreamTable(Destination table, StructType schema, boolean keyGiven)
        implements SupportsRead, SupportsWrite {
    public static Table of(SparkSession spark, StructType schema, CaseInsensitiveStringMap options) {
        Destination named = named(spark, options);
        return named.definition().orElse(null) instanceof Subscription subscription
                ? SubscriptionTable.of(spark, subscription)
                : new StreamTable(named, schema, options.containsKey("key"));
    }

    public static StructType columnsOfChanges(SparkSession spark, CaseInsensitiveStringMap options) {
        Destination named = named(spark, options);
        return named.definition().orElse(null) instanceof Subscription subscription
                ? SubscriptionTable.of(spark, subscription).schema()
                : new ChangeStream(named).readSchema();
    }

    private static Destination named(SparkSession spark, CaseInsensitiveStringMap options) {
        String name = Stream.of("table", "view", "path")
                .flatMap(option -> Stream.ofNullable(options.get(option)))
                .findFirst()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.INVALID_OPTION,
                        "format \"freshet\" needs the option \"table\", such as public.orders"));
        return Destination.of(
                spark,
                Scala.list(
                        Scala.call(spark.sessionState().sqlParser(), "parseMultipartIdentifier", name), String.class));
    }

    @Override
    public String name() {
        return table.toString();
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.MICRO_BATCH_READ, TableCapability.STREAMING_WRITE, TableCapability.BATCH_WRITE);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        ChangeStream changes = SparkErrors.translating(() -> new ChangeStream(table));
        if (!changes.readSchema().equals(schema)) {
            throw SparkErrors.of("the changes of " + table + " have their own columns, so give no schema");
        }
        return () -> changes;
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        // Spark allows update mode only to a builder of the second kind.
        return keyGiven || info.options().containsKey("key") || table.hasKey()
                ? new Upserts(table, info)
                : new Appends(table, info);
    }

    /** Refuses update mode with no key, which would append every version of a row. */
    public void checkTakesUpdates() {
        if (!keyGiven && !table.hasKey()) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION, "update mode into " + table + " needs the option \"key\"");
        }
    }

    private static class Appends implements WriteBuilder {
        private final Destination table;
        private final LogicalWriteInfo info;

        Appends(Destination table, LogicalWriteInfo info) {
            this.table = table;
            this.info = info;
        }

        @Override
        public Write build() {
            return SparkErrors.translating(() -> new UpsertWrite(table, info));
        }
    }

    private static final class Upserts extends Appends implements SupportsStreamingUpdateAsAppend {
        Upserts(Destination table, LogicalWriteInfo info) {
            super(table, info);
        }
    }

    @Override
    public String toString() {
        return name();
    }
}
