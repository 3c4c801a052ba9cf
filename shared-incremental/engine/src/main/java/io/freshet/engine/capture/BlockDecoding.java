package io.freshet.engine.capture;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.type.Field;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Turns rows of a sequence and a {@link ChangeBlock} into {@link KeyedChanges}. It fails on a block whose table no longer
 * fits the capture, so the table stops just before such a change.
 *
 * @param remedies how messages start a statement that alters the table, such as {@code ALTER TABLE t}
 */
public record BlockDecoding(Capture capture, String remedies) implements OperatorSpec {
    @Override
    public List<Field> addedColumns() {
        return KeyedChanges.schema(capture.columns()).fields();
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        BlockDecoder decoder = new BlockDecoder(capture, remedies);
        return (step, inputs) -> inputs.get(0)
                .map(blocks -> Delta.concat(
                        node.types(),
                        IntStream.range(0, blocks.size())
                                .mapToObj(row -> decoder.decode(
                                        ((LongColumn) blocks.column(0)).get(row),
                                        (BytesColumn) blocks.column(1),
                                        row,
                                        step::reportError))
                                .toList()));
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return true;
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "Decode " + capture.table().name();
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "none";
    }
}
