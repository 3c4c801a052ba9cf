package io.freshet.runtime.maintain;

import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.OperatorFactory;
import io.freshet.runtime.definition.ConnectorSink;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The output of a blackhole sink. Every change is computed, and then dropped. */
final class Discard extends OutboxOutput {
    private final StageStates states;

    private record Drain() implements OperatorFactory {
        @Override
        public Operator create(OperatorContext context) {
            return (step, inputs) -> {
                inputs.get(0).forEach(changes -> {});
                return DeltaStream.empty();
            };
        }
    }

    Discard(ConnectorSink definition, Workshop workshop) {
        super(definition, workshop);
        states = new StageStates(Map.of(), workshop.partitions());
    }

    @Override
    public LastStage beginStep(Turn turn) {
        return new LastStage(definition().id() + "/drain", new Drain(), 1, null, states, false, null, List.of());
    }

    @Override
    public Set<String> stageIds() {
        return states.stageIds();
    }
}
