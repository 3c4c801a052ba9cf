package io.freshet.spark.catalog;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Result;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.bridge.SparkTypes;
import io.freshet.spark.bridge.SparkVector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A few rows that the driver has: a statement's result, or a system table. */
public final class ResultTable implements SupportsRead {
    static final String NAMESPACE = "$statement";
    private static final Cache<String, Supplier<Result>> STATEMENTS = CacheBuilder.newBuilder()
            .maximumSize(1000)
            .expireAfterAccess(Duration.ofHours(1))
            .build();

    private final String name;
    private final Schema schema;
    private final Supplier<List<Delta>> rows;

    ResultTable(String name, Schema schema, Supplier<List<Delta>> rows) {
        this.name = name;
        this.schema = schema;
        this.rows = rows;
    }

    /** Gives the name of a table, whose first loading runs the statement. */
    public static String register(SparkSession spark, Supplier<Result> statement) {
        FreshetCatalog.checkRegistered(spark);
        String id = UUID.randomUUID().toString();
        STATEMENTS.put(id, Suppliers.memoize(statement::get));
        return "%s.`%s`.`%s`".formatted(SparkNames.CATALOG, NAMESPACE, id);
    }

    static Optional<ResultTable> ofStatement(String id) {
        return Optional.ofNullable(STATEMENTS.getIfPresent(id))
                .map(Supplier::get)
                .map(result -> new ResultTable("result", result.schema(), result::rows));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return SparkTypes.toSpark(schema);
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        UnsafeProjection copier = UnsafeProjection.create(schema());
        List<InternalRow> copies = new ArrayList<>();
        for (Delta delta : SparkErrors.translating(rows)) {
            ColumnarBatch batch = SparkVector.batch(schema.types(), delta.columns(), delta.size());
            batch.rowIterator()
                    .forEachRemaining(row -> copies.add(copier.apply(row).copy()));
        }
        return () -> new LocalScan() {
            @Override
            public InternalRow[] rows() {
                return copies.toArray(InternalRow[]::new);
            }

            @Override
            public StructType readSchema() {
                return schema();
            }
        };
    }
}
