package io.freshet.spark.catalog;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.runtime.session.SystemTable;
import io.freshet.spark.pipeline.Attachment;
import io.freshet.sql.statement.Name;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;

/** Schema {@code system}: the tables that every host has, and {@code executors}. */
final class SystemTables {
    static final String SCHEMA = "system";
    private static final String EXECUTORS = "executors";
    private static final Schema SHARES = Schema.of(
            new Field("executor_id", Type.VARCHAR),
            new Field("partitions", Type.BIGINT),
            new Field("rows_made", Type.BIGINT),
            new Field("state_bytes", Type.BIGINT));

    private SystemTables() {}

    static List<String> namesIn(String schema) {
        return schema.equalsIgnoreCase(SCHEMA)
                ? Stream.concat(
                                Stream.of(EXECUTORS),
                                Arrays.stream(SystemTable.values())
                                        .map(table -> table.name().toLowerCase(Locale.ROOT)))
                        .toList()
                : List.of();
    }

    static Optional<Table> find(SparkSession spark, Name name) {
        String table = name.name().toLowerCase(Locale.ROOT);
        if (!namesIn(name.schemaOr("")).contains(table)) {
            return Optional.empty();
        }
        String qualified = SCHEMA + "." + table;
        if (table.equals(EXECUTORS)) {
            return Optional.of(new ResultTable(qualified, SHARES, () -> shares(spark)));
        }
        return Optional.of(new ResultTable(
                qualified,
                SystemTable.valueOf(table.toUpperCase(Locale.ROOT)).info().columns(),
                () -> Attachment.of(spark)
                        .waitingFor(freshet -> freshet.newSession().execute("SELECT * FROM " + qualified))
                        .rows()));
    }

    private static List<Delta> shares(SparkSession spark) {
        return List.of(JavaValues.inserts(
                SHARES.types(),
                Lists.transform(
                        Attachment.of(spark).shares(),
                        share -> List.of(share.executorId(), share.partitions(), share.rows(), share.stateBytes()))));
    }
}
