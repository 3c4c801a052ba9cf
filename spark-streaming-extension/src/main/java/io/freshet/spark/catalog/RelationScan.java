package io.freshet.spark.catalog;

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
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;

/** Reads the columns that a query needs of a fixed set of splits. */
final class RelationScan implements SupportsPushDownRequiredColumns, Scan, Batch {
    private final String name;
    private final Schema schema;
    private final FixedInput input;
    private List<Integer> columns;

    RelationScan(String name, Schema schema, FixedInput input) {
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
        return SplitBatches.partitions(input.splits(), input.readers().apply(columns));
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return new SplitBatches(schema.select(columns).types(), false);
    }
}
