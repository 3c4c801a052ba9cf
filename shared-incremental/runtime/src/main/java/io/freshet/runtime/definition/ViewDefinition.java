package io.freshet.runtime.definition;

import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Schema;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A materialized view, or a table that a connector fills.
 *
 * @param options its WITH clause
 * @param notes what the host that made it keeps with it
 * @param feed absent for a materialized view
 */
public record ViewDefinition(
        Header header,
        String revision,
        Plan plan,
        Map<String, String> starts,
        TablePlace place,
        @Nullable Long commitSeconds,
        @Nullable Long maxStalenessMillis,
        Map<String, String> options,
        Map<String, String> notes,
        @Nullable Feed feed)
        implements Definition.Owner, Definition.Maintained {
    public ViewDefinition(
            Header header,
            String revision,
            Plan plan,
            Map<String, String> starts,
            TablePlace place,
            @Nullable Long commitSeconds,
            @Nullable Long maxStalenessMillis,
            Map<String, String> options,
            Map<String, String> notes) {
        this(header, revision, plan, starts, place, commitSeconds, maxStalenessMillis, options, notes, null);
    }

    @Override
    public ViewDefinition replanned(Plan newPlan, String newRevision) {
        return new ViewDefinition(
                header, newRevision, newPlan, starts, place, commitSeconds, maxStalenessMillis, options, notes, feed);
    }

    @Override
    public ViewDefinition named(Header newHeader, TablePlace newPlace) {
        return new ViewDefinition(
                newHeader,
                revision,
                plan,
                starts,
                newPlace,
                commitSeconds,
                maxStalenessMillis,
                options,
                notes,
                feed == null ? null : feed.named(newHeader));
    }

    public ViewDefinition withNotes(Map<String, String> newNotes) {
        return new ViewDefinition(
                header, revision, plan, starts, place, commitSeconds, maxStalenessMillis, options, newNotes, feed);
    }

    public ViewDefinition withFeed(Feed newFeed) {
        return new ViewDefinition(
                header, revision, plan, starts, place, commitSeconds, maxStalenessMillis, options, notes, newFeed);
    }

    /** The source that it alone reads. */
    public Optional<SourceDefinition> ownSource() {
        return Optional.ofNullable(feed).map(Feed::source);
    }

    public Optional<Capture> capture() {
        return Optional.ofNullable(feed).map(Feed::capture);
    }

    /** The same table with the plan of another capture. Its state is kept if the capture's id is. */
    public ViewDefinition capturing(Capture newCapture) {
        String sourceId = inputs().get(0);
        return new ViewDefinition(
                header,
                capture().orElseThrow().id().equals(newCapture.id()) ? revision : newCapture.id(),
                FeedPlans.of(sourceId, newCapture, kind(), header.name()),
                Map.of(sourceId, LogSource.startOf(newCapture.id())),
                place,
                commitSeconds,
                maxStalenessMillis,
                options,
                notes,
                Objects.requireNonNull(feed).withCapture(newCapture));
    }

    @Override
    public ObjectKind kind() {
        return feed == null ? ObjectKind.MATERIALIZED_VIEW : feed.kind();
    }

    @Override
    public Schema columns() {
        return plan.schema();
    }

    @Override
    public @Nullable List<Integer> key() {
        return plan.key();
    }

    @Override
    public boolean appendOnly() {
        return plan.appendOnly();
    }

    @Override
    public Stream<String> ownDependencies() {
        return inputs().stream();
    }
}
