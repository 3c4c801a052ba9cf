package io.freshet.runtime.maintain;

import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.type.Field;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.NewColumns;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.deployment.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Polls a database's log on behalf of its {@link Input}: it tells the source which tables to capture and what is durable. */
final class LogPolls {
    private final String sourceId;
    private final Deployment deployment;
    private Definitions definitions = Definitions.NONE;
    private List<ViewDefinition> tables = List.of();
    private List<ViewDefinition> polled = List.of();

    LogPolls(String sourceId, Deployment deployment) {
        this.sourceId = sourceId;
        this.deployment = deployment;
    }

    void follow(Definitions latest) {
        if (!latest.equals(definitions)) {
            definitions = latest;
            tables = latest.capturesOf(sourceId);
        }
    }

    /** Whether the tables have changed since the last poll began, so that its failure says nothing of the next. */
    boolean isOutdated() {
        return !tables.equals(polled);
    }

    /** A poll for the tables that are defined now, to be run in the background. It is empty if it must be repeated. */
    Supplier<Optional<LogSource.Poll>> next(LogSource source, EpochRecord durable, long demand) {
        List<ViewDefinition> wanted = tables;
        polled = tables;
        return () -> {
            String position = durable.positions().get(sourceId);
            if (position != null) {
                source.acknowledge(
                        position,
                        wanted.stream()
                                .flatMap(table -> behindAt(table, durable).stream())
                                .toList());
            }
            LogSource.Poll poll = source.poll(
                    wanted.stream().map(table -> table.capture().orElseThrow()).toList(), demand);
            if (poll.additions().isEmpty()) {
                return Optional.of(poll);
            }
            deployment.control().define(current -> evolved(current, poll.additions()));
            return Optional.empty();
        };
    }

    /** Where a failure would put a table back to, if that is not the common epoch. */
    private Optional<String> behindAt(ViewDefinition table, EpochRecord durable) {
        EpochRecord.JobRecord job = durable.jobs().get(table.id());
        Map<String, String> positions =
                job != null && job.revision().equals(table.revision()) ? job.positions() : table.starts();
        return Optional.ofNullable(positions).map(at -> at.get(sourceId));
    }

    /** A column that may have a value in rows that the log never mentions calls for a new copy. */
    private Definitions evolved(Definitions before, Map<String, List<UpstreamColumn>> additions) {
        Definitions result = before;
        for (ViewDefinition original : before.capturesOf(sourceId)) {
            ViewDefinition table = original;
            for (UpstreamColumn column :
                    additions.getOrDefault(original.capture().orElseThrow().id(), List.of())) {

                Capture capture = table.capture().orElseThrow();
                if (capture.table().column(column.name()).isEmpty()) {
                    Capture wider = capture.adding(column, column.type());
                    table = table.capturing(
                            column.filled() ? wider.withId(UUID.randomUUID().toString()) : wider);
                    result = NewColumns.reachSinks(
                            result.replacing(table, List.of()), table.id(), new Field(column.name(), column.type()));
                }
            }
        }
        return result;
    }
}
