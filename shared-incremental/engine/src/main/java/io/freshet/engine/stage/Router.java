package io.freshet.engine.stage;

import io.freshet.engine.data.Delta;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.Scatter;
import io.freshet.engine.operator.Step;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** A route, compiled: it transforms deltas and deals their rows to the partitions of a channel. */
final class Router {
    private final Route route;
    private final int partition;
    private final int partitions;
    private final List<BiFunction<Delta, Step, Delta>> transforms = new ArrayList<>();
    private final RowCodec keyCodec;

    Router(Route route, int partition, int partitions) {
        this.route = route;
        this.partition = partition;
        this.partitions = partitions;
        ZoneId zone = ZoneId.of(route.timeZone());
        for (Route.Transform transform : route.transforms()) {
            if (transform instanceof Route.Keep keep) {
                transforms.add(Evaluator.predicate(keep.condition(), zone)::filter);
            } else {
                Evaluator evaluator = Evaluator.compile(((Route.Compute) transform).expressions(), zone);
                transforms.add((delta, step) -> delta.withColumns(evaluator.evaluate(delta, step)));
            }
        }
        List<Integer> key = Objects.requireNonNullElse(route.channel().key(), List.of());
        keyCodec = new RowCodec(key.stream().map(route.channel().types()::get).toList());
    }

    String owner() {
        return route.owner();
    }

    void send(Delta input, Step step, Consumer<TaskOutput.Parcel> receiver) {
        Delta delta = input;
        for (int index = 0; index < transforms.size() && delta.size() > 0; index++) {
            delta = transforms.get(index).apply(delta, step);
        }
        if (delta.size() == 0) {
            return;
        }
        Channel channel = route.channel();
        List<Integer> key = channel.key();
        if (key == null || key.isEmpty() || partitions == 1) {
            receiver.accept(new TaskOutput.Parcel(channel, key == null ? partition : 0, delta));
            return;
        }
        Keys keys = keyCodec.keys(delta.columns(key), delta.size());
        Scatter.rows(
                delta,
                partitions,
                row -> KeyGroups.partitionOf(keys.group(row), partitions),
                (piece, target) -> receiver.accept(new TaskOutput.Parcel(channel, target, piece)));
    }
}
