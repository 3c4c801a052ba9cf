package io.freshet.spark.catalog;

import io.freshet.engine.source.Split;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.query.FixedInput;
import io.freshet.spark.bridge.SparkTypes;
import io.freshet.spark.bridge.SplitBatches;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads the columns that a query needs of a fixed set of splits. */
final class RelationScan implements SupportsPushDownRequiredColumns, SupportsPushDownFilters, Scan, Batch {
    private final String name;
    private final Schema schema;
    private final FixedInput input;
    private final @Nullable FilePruning pruning;
    private List<Integer> columns;
    private List<Split> splits;

    RelationScan(String name, Schema schema, FixedInput input, @Nullable FilePruning pruning) {
        this.pruning = pruning;
        splits = input.splits();
        this.name = name;
        this.schema = schema;
        this.input = input;
        columns = IntStream.range(0, schema.size()).boxed().toList();
    }

    @Override
    public void pruneColumns(StructType required) {
        columns = Arrays.stream(required.fieldNames())
                .map(schema::indexOf)
                .sorted()
                .toList();
    }

    /** Filters only choose among files, so Spark still applies them all. */
    @Override
    public Filter[] pushFilters(Filter[] filters) {
        if (pruning != null) {
            splits = pruning.splits(List.of(filters)).orElse(splits);
        }
        return filters;
    }

    @Override
    public Filter[] pushedFilters() {
        return new Filter[0];
    }

    @Override
    public Scan build() {
        return this;
    }

    @Override
    public StructType readSchema() {
        return SparkTypes.toSpark(schema.select(columns));
    }

    @Override
    public String description() {
        return name;
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
        return SplitBatches.partitions(splits, input.readers().apply(columns));
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return new SplitBatches(schema.select(columns).types(), false);
    }
}
