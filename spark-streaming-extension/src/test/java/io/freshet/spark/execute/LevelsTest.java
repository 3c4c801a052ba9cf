package io.freshet.spark.execute;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.Route;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LevelsTest {
    private static final List<StageWork> STAGES = List.of(
            stage("early", true, true, keyed("small")),
            stage("late", true, true, keyed("join")),
            stage("idle", true, false, keyed("unfed")),
            stage("unfed", false, false),
            stage("small", false, false, keyed("join")),
            stage("join", false, false, new Channel("writer", 0, List.of(), null)),
            stage("writer", false, false));

    @Test
    void aStageRunsAsLateAsItCanAndSharesATaskWhereRowsStay() {
        assertThat(levels(Set.of())).containsExactly("early", "late small", "join writer");
    }

    @Test
    void aFailedSourceCountsAsEmptyAndAnyOtherFailureStopsWhatItFeeds() {
        assertThat(levels(Set.of("early"))).containsExactly("late", "join writer");
        assertThat(String.join(" ", levels(Set.of("small")))).doesNotContain("small", "join", "writer");
    }

    private static List<String> levels(Set<String> failed) {
        return Levels.of(STAGES, failed).stream()
                .map(level -> level.stream().map(work -> work.stage().id()).collect(Collectors.joining(" ")))
                .toList();
    }

    private static Channel keyed(String stage) {
        return new Channel(stage, 0, List.of(Type.BIGINT), List.of(0));
    }

    private static StageWork stage(String id, boolean source, boolean hasWork, Channel... consumers) {
        List<Route> routes = Stream.of(consumers)
                .map(channel -> new Route("view", "UTC", List.of(), channel))
                .toList();
        return StageWork.fresh(new Stage(id, "view", source, context -> null, 1, routes), List.of(), hasWork, 2);
    }
}
