package io.freshet.runtime.subscribe;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Op;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.read.TableSource;
import io.freshet.runtime.control.Documents;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Subscription;
import io.freshet.runtime.deployment.Deployment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/**
 * A subscription's changes, as of the last checkpoint. A reader's place in them is an epoch: it has had all up to that
 * one. Any thread of any process may use it, and reading changes nothing.
 */
public final class ChangeFeed {
    static final Schema MARKS = Schema.of(
            new Field("op", Type.VARCHAR), new Field("rw_timestamp", Type.BIGINT), new Field("rw_epoch", Type.BIGINT));

    private final Deployment deployment;
    private final Subscription subscription;

    /** The relation's rows at an epoch, as inserts with no {@code rw_timestamp}, always in the same order. */
    public record Snapshot(long epoch, Supplier<DeltaStream> rows) {}

    public ChangeFeed(Deployment deployment, Subscription subscription) {
        this.deployment = deployment;
        this.subscription = subscription;
    }

    public Subscription subscription() {
        return subscription;
    }

    /** The relation's columns, then {@code op}, {@code rw_timestamp} and {@code rw_epoch}. */
    public Schema columns() {
        return columnsOf(subscription);
    }

    public static Schema columnsOf(Subscription subscription) {
        return new Schema(Stream.concat(subscription.plan().schema().fields().stream(), MARKS.fields().stream())
                .toList());
    }

    /** The place before the oldest change that is kept. */
    public long oldestEpoch() {
        return withOutbox(OutboxRecord::taken);
    }

    /** The place after the newest change. */
    public long latestEpoch() {
        return withOutbox(OutboxRecord::sealed);
    }

    /**
     * The place before the first change at or after a time, in milliseconds since 1970.
     *
     * @throws FreshetException if changes since then have expired
     */
    public long epochBefore(long millis) {
        return withOutbox(outbox -> {
            if (outbox.taken() > 0 && millis <= outbox.takenMillis()) {
                throw expired(outbox, "since " + Instant.ofEpochMilli(millis));
            }
            OutboxRecord rest = outbox.since(millis);
            return rest.next(0, deployment.control().documents()).stream()
                    .filter(entry -> entry.millis() < millis)
                    .mapToLong(OutboxRecord.Entry::epoch)
                    .reduce(rest.taken(), Math::max);
        });
    }

    /**
     * The first few checkpoints after a place that have changes; none only if there are none.
     *
     * @throws FreshetException if changes after it have expired
     */
    public List<EpochChanges> next(long epoch) {
        Documents documents = deployment.control().documents();
        return withOutbox(outbox -> {
            if (epoch < outbox.taken()) {
                throw expired(outbox, "after epoch " + epoch);
            }
            return outbox.next(epoch, documents).stream()
                    .map(entry -> new EpochChanges(
                            entry.epoch(),
                            entry.millis(),
                            documents.files(),
                            subscription.plan().schema(),
                            entry.files()))
                    .toList();
        });
    }

    /** All checkpoints with changes after one place and up to another, in the manner of {@link #next}. */
    public List<EpochChanges> between(long after, long through) {
        List<EpochChanges> all = new ArrayList<>();
        for (long place = after; place < through; ) {
            List<EpochChanges> some = next(place);
            some.stream().filter(changes -> changes.epoch() <= through).forEach(all::add);
            place = some.isEmpty() ? through : some.get(some.size() - 1).epoch();
        }
        return all;
    }

    /** The rows at the last checkpoint. The changes after its epoch follow on from them exactly. */
    public Snapshot snapshot() {
        String id = subscription.inputs().get(0);
        return deployment.control().withRecord(record -> {
            EpochRecord.JobRecord job = jobIn(record);
            if (job.positions() != null) {
                throw new FreshetException(
                        ErrorCode.UNAVAILABLE,
                        subscription.title() + " is catching up; try again when system.relations shows it running");
            }
            EpochRecord.JobRecord view = record.jobs().get(id);
            String position = view == null
                    ? requireNonNull(record.positions().get(id))
                    : TableSource.position(requireNonNull(view.image()));
            long epoch = job.output().outbox().sealed();
            Definition.Located relation = (Definition.Located)
                    deployment.control().latest().definitions().require(id);
            return new Snapshot(
                    epoch,
                    () -> rows(deployment.tables().load(relation), position)
                            .map(rows -> EpochChanges.rowsOf(
                                    new ChangeBatch(Collections.nCopies(rows.size(), Op.INSERT), rows.columns()),
                                    null,
                                    epoch)));
        });
    }

    private DeltaStream rows(Table table, String position) {
        Schema schema = subscription.plan().schema();
        TableSource source = new TableSource(table, schema, () -> TableImage.of(table), false, true);
        SplitReader reader = source.readers(
                        IntStream.range(0, schema.size()).boxed().toList())
                .create();
        return reader.read(
                source.next(TableSource.EMPTY, position, Long.MAX_VALUE).splits(), error -> {});
    }

    private <T> T withOutbox(Function<OutboxRecord, T> reader) {
        return deployment
                .control()
                .withRecord(record -> reader.apply(jobIn(record).output().outbox()));
    }

    private EpochRecord.JobRecord jobIn(EpochRecord record) {
        if (deployment.control().latest().definitions().byId(subscription.id()).isEmpty()) {
            throw new FreshetException(ErrorCode.NOT_FOUND, subscription.title() + " has been dropped");
        }
        EpochRecord.JobRecord job = record.jobs().get(subscription.id());
        if (job == null || job.imageEpoch() == 0) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE, subscription.title() + " has yet to start; FLUSH waits for it");
        }
        return job;
    }

    private FreshetException expired(OutboxRecord outbox, String which) {
        return new FreshetException(
                ErrorCode.HISTORY_LOST,
                "%s no longer has all changes %s, as those up to %s (epoch %d) have passed its retention; read the relation in full again"
                        .formatted(
                                subscription.title(),
                                which,
                                Instant.ofEpochMilli(outbox.takenMillis()),
                                outbox.taken()));
    }
}
