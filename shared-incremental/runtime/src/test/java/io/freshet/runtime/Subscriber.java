package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Delta;
import io.freshet.runtime.subscribe.ChangeFeed;
import java.util.ArrayList;
import java.util.List;

/** Follows a subscription from a snapshot on, by epoch, through whichever process it is given. */
final class Subscriber {
    /** Each change as its values, its op and its epoch. */
    final List<String> changes = new ArrayList<>();

    final String name;

    /** It has had all up to this epoch; negative before the snapshot. */
    private long place = -1;

    Subscriber(String name) {
        this.name = name;
    }

    /** Takes all that is new, or nothing if it fails. Gives its new place. */
    long catchUp(World.Node process) {
        ChangeFeed feed = process.changes(name);
        List<Delta> rows = new ArrayList<>();
        long through;
        if (place < 0) {
            ChangeFeed.Snapshot snapshot = feed.snapshot();
            through = snapshot.epoch();
            rows.addAll(snapshot.rows().get().toList());
        } else {
            through = feed.latestEpoch();
            assertThat(through).as("Exactly once: the last epoch of %s", name).isGreaterThanOrEqualTo(place);
            feed.between(place, through)
                    .forEach(epoch -> rows.addAll(epoch.read().toList()));
        }
        Rows.of(new Result("", feed.columns(), rows, List.of())).stream()
                .map(row -> row.replaceFirst(" \\S+( \\d+)$", "$1"))
                .forEach(changes::add);
        place = through;
        return place;
    }
}
