package io.freshet.trino;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.freshet.iceberg.read.StagedFile;
import io.trino.plugin.iceberg.ExpressionConverter;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergFileFormat;
import io.trino.plugin.iceberg.IcebergSessionProperties;
import io.trino.plugin.iceberg.IcebergSplit;
import io.trino.plugin.iceberg.TypeConverter;
import io.trino.spi.SplitWeight;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.types.Types;

/** The splits of files that no snapshot lists yet, pruned by partition and statistics as committed ones are. */
record StagedSplits(
        Table table, TupleDomain<IcebergColumnHandle> filter, ConnectorSession session, TypeManager typeManager) {
    List<IcebergSplit> of(List<StagedFile> staged) {
        if (staged.isEmpty() || filter.isNone()) {
            return List.of();
        }
        Expression expression = ExpressionConverter.toIcebergExpression(filter);
        InclusiveMetricsEvaluator statistics = new InclusiveMetricsEvaluator(table.schema(), expression);
        Map<Integer, Evaluator> partitions = Maps.toMap(table.specs().keySet(), id -> {
            PartitionSpec spec = requireNonNull(table.specs().get(id));
            return new Evaluator(
                    spec.partitionType(), Projections.inclusive(spec).project(expression));
        });
        List<IcebergSplit> splits = new ArrayList<>();
        for (StagedFile entry : staged) {
            DataFile file = entry.toDataFile(table);
            if (requireNonNull(partitions.get(file.specId())).eval(file.partition()) && statistics.eval(file)) {
                addRowGroups(file, splits);
            }
        }
        return splits;
    }

    private void addRowGroups(DataFile file, List<IcebergSplit> splits) {
        List<Long> starts =
                file.splitOffsets() == null || file.splitOffsets().size() < 2 ? List.of(0L) : file.splitOffsets();
        List<Block> partition = partitionOf(file);
        for (int group = 0; group < starts.size(); group++) {
            long length =
                    (group + 1 < starts.size() ? starts.get(group + 1) : file.fileSizeInBytes()) - starts.get(group);
            double weight = Math.clamp(
                    (double) length / TableProperties.SPLIT_SIZE_DEFAULT,
                    IcebergSessionProperties.getMinimumAssignedSplitWeight(session),
                    1);
            splits.add(new IcebergSplit(
                    file.location(),
                    starts.get(group),
                    length,
                    file.fileSizeInBytes(),
                    file.recordCount(),
                    IcebergFileFormat.fromIceberg(file.format()),
                    file.specId(),
                    partition,
                    List.of(),
                    SplitWeight.fromProportion(weight),
                    TupleDomain.all(),
                    Optional.empty(),
                    OptionalLong.empty(),
                    OptionalLong.empty(),
                    Optional.empty()));
        }
    }

    private List<Block> partitionOf(DataFile file) {
        List<Block> values = new ArrayList<>();
        for (Types.NestedField field :
                requireNonNull(table.specs().get(file.specId())).partitionType().fields()) {
            Object value = io.trino.plugin.iceberg.IcebergTypes.convertIcebergValueToTrino(
                    field.type(), file.partition().get(values.size(), Object.class));
            values.add(TypeUtils.writeNativeValue(TypeConverter.toTrinoType(field.type(), typeManager), value));
        }
        return values;
    }
}
