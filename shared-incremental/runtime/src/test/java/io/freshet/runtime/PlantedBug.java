package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A mistake in each step of the protocol, as an edit to one source file. */
enum PlantedBug {
    LEASE_IS_NOT_ASSERTED("runtime/maintain/Leaseholder", "if (state.heldBy(id)) {", "if (state.lease() != null) {"),
    SWAP_IS_REBASED_ON_ITS_RIVAL(
            "iceberg/catalog/ControlTable",
            "for (int attempt = 1; versionOf(base).equals(expected); attempt++) {",
            "for (int attempt = 1; attempt <= COMMITS_PER_SWAP; attempt++) {"),
    FAILED_READ_MOVES_THE_OFFSET("runtime/maintain/CommonFlow", "if (failure == null) {", "if (true) {"),
    FAILED_POLL_KEEPS_HALF_A_TRANSACTION(
            "connectors/cdc/Spooler",
            "found = open.read(sink);",
            "try { found = open.read(sink); } catch (FreshetException e) { return false; }"),
    READ_MIXES_TWO_EPOCHS(
            "runtime/maintain/Wait",
            "job.common() ? new ViewRows(",
            "job.common() && job.equals(jobs.get(0)) ? new ViewRows("),
    CHECKPOINT_SKIPS_IDLE_STATE("runtime/maintain/StageStates", "forced || (checkpoint && unsaved)", "forced"),
    RECORD_KEEPS_OLD_OFFSETS(
            "runtime/maintain/Checkpoints",
            "record = new EpochRecord(lastEpoch, positions,",
            "positions.putAll(roster.durable().positions()); record = new EpochRecord(lastEpoch, positions,"),
    FAILED_RECORD_COUNTS_AS_DURABLE(
            "runtime/maintain/Checkpoints",
            "leaseholder.commit(file);",
            "try { leaseholder.commit(file); } catch (RuntimeException e) {}"),
    LOG_IS_ACKNOWLEDGED_BEFORE_THE_RECORD(
            "connectors/cdc/Spooler",
            "if (unacknowledged != null) {",
            "open.acknowledge(open.position()); if (false) {"),
    COMMIT_TAKES_UNRECORDED_CHANGES(
            "runtime/maintain/TableOutput",
            "saved = new OutputRecord(table().record(),",
            "table().recorded(table().record()); commitThrough = table().record().epoch(); saved = new OutputRecord(table().record(),"),
    COMMIT_DOES_NOT_ASSERT_ITS_PARENT(
            "iceberg/maintain/PinnedOperations",
            "throw new Overtaken(e);",
            "delegate.commit(delegate.refresh(), stamped);"),
    UNKNOWN_OUTCOME_DELETES_FILES(
            "iceberg/maintain/Publisher",
            "} catch (PinnedOperations.Overtaken e) {",
            "} catch (PinnedOperations.Overtaken | CommitStateUnknownException e) {"),
    COMPACTION_IS_NOT_FOLLOWED(
            "iceberg/maintain/Inspector", "if (expectedFiles == null || expectedFiles.equals(files)) {", "if (true) {"),
    SINK_IS_GIVEN_UNRECORDED_CHANGES(
            "runtime/maintain/Outbox", "turnPage(turn.epoch());", "turnPage(turn.epoch()); durable = current;"),
    SINK_RESUMES_FROM_THE_RECORD(
            "runtime/maintain/SinkLink",
            "delivered = checked(sink.resume(), outbox, offeredBefore);",
            "sink.resume();"),
    STATE_IS_DELETED_WHILE_RECORDED(
            "runtime/maintain/Checkpoints",
            "leaseholder.commit(file);",
            "files.recorded(roster.durable(), record, file); leaseholder.commit(file);"),
    BACKFILL_JOINS_TOO_EARLY(
            "runtime/maintain/CatchUp",
            "while (targets != null && job.stepped() && !unreached(job, targets).isEmpty()) {",
            "while (targets != null && targets.isEmpty()) {"),
    RECOVERY_BUILDS_EVERYTHING_ANEW(
            "runtime/maintain/Roster",
            "resumes ? requireNonNull(record) : recordOf(definition)",
            "definition instanceof io.freshet.runtime.definition.ViewDefinition ? fresh(definition, record) : recordOf(definition)");

    private final String type;
    private final String right;
    private final String wrong;

    PlantedBug(String type, String right, String wrong) {
        this.type = type;
        this.right = right;
        this.wrong = wrong;
    }

    /** Writes a copy of the source file with the bug in it. Any white space matches any other. */
    Path plantIn(Path folder) throws IOException {
        Path original = Path.of("..", type.substring(0, type.indexOf('/')), "src/main/java/io/freshet", type + ".java");
        Matcher place = Pattern.compile(
                        Stream.of(right.split(" ")).map(Pattern::quote).collect(Collectors.joining("\\s+")))
                .matcher(Files.readString(original));
        assertThat(place.results())
                .as("the places in %s for \"%s\"", original, right)
                .hasSize(1);
        return Files.writeString(
                folder.resolve(original.getFileName()), place.replaceFirst(Matcher.quoteReplacement(wrong)));
    }
}
