package io.freshet.runtime.control;

import io.freshet.engine.StoredFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The value in the control table.
 *
 * @param format the version of this and of every file that it leads to
 * @param term how often the lease has been taken
 * @param definitionsFile absent until the first CREATE
 * @param recordFile the epoch record; absent until the first checkpoint
 * @param statuses by definition id, for readers in other processes
 */
public record ControlState(
        int format,
        long term,
        @Nullable Lease lease,
        @Nullable String definitionsFile,
        @Nullable String recordFile,
        List<Request> requests,
        Map<String, Status> statuses) {
    static final ControlState INITIAL =
            new ControlState(StoredFormat.VERSION, 0, null, null, null, List.of(), Map.of());

    /**
     * The right to maintain.
     *
     * @param holder the process, for people to read
     * @param expiresMillis absent if the lease lasts as long as a lock on the home
     */
    public record Lease(String id, String holder, @Nullable Long expiresMillis) {}

    /** What another process asks of the holder. It is answered once it has the time of its answer. */
    public record Request(
            String id,
            Goal goal,
            @Nullable Long answeredMillis,
            @Nullable String error) {}

    public boolean heldBy(String leaseId) {
        return lease != null && lease.id().equals(leaseId);
    }

    public ControlState withLease(long newTerm, @Nullable Lease newLease) {
        return new ControlState(format, newTerm, newLease, definitionsFile, recordFile, requests, statuses);
    }

    ControlState withDefinitions(String file) {
        return new ControlState(format, term, lease, file, recordFile, requests, statuses);
    }

    public ControlState withRecord(String file) {
        return new ControlState(format, term, lease, definitionsFile, file, requests, statuses);
    }

    public ControlState withRequests(List<Request> newRequests) {
        return new ControlState(format, term, lease, definitionsFile, recordFile, newRequests, statuses);
    }

    public ControlState withStatuses(Map<String, Status> newStatuses) {
        return new ControlState(format, term, lease, definitionsFile, recordFile, requests, newStatuses);
    }
}
