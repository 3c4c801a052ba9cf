package io.freshet.spark;

import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.stream.StreamTable;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** {@code format("freshet")}, for {@code readStream} and {@code writeStream}. */
public final class FreshetFormat implements TableProvider, DataSourceRegister {
    @Override
    public String shortName() {
        return "freshet";
    }

    /** So that a writer is asked for with its query's columns, which may be those of a table yet to be made. */
    @Override
    public boolean supportsExternalMetadata() {
        return true;
    }

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        return SparkErrors.translating(() -> StreamTable.columnsOfChanges(SparkSession.active(), options));
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
        return SparkErrors.translating(
                () -> StreamTable.of(SparkSession.active(), schema, new CaseInsensitiveStringMap(options)));
    }
}
