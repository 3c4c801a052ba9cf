package io.freshet.engine.stage;

import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.Step;
import io.freshet.engine.source.SplitReader;
import java.util.List;

/** The head of a stage that reads splits. */
record SourceOperator(SplitReader reader) implements Operator {
    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        return reader.read(step.splits(), step::reportError);
    }

    @Override
    public void close() {
        reader.close();
    }
}
