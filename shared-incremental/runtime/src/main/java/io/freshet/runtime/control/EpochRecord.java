package io.freshet.runtime.control;

import io.freshet.engine.state.StateFile;
import io.freshet.iceberg.maintain.TableRecord;
import io.freshet.iceberg.read.TableImage;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One checkpoint of a whole deployment: all that recovery needs.
 *
 * @param positions by source or table id, how far the common epoch has read
 * @param jobs by view or sink id
 * @param errorsFile the log of bad input; absent while there is none
 */
public record EpochRecord(
        long epoch,
        Map<String, String> positions,
        Map<String, JobRecord> jobs,
        @Nullable String errorsFile) {
    public static final EpochRecord NONE = new EpochRecord(0, Map.of(), Map.of(), null);

    /**
     * One view or sink.
     *
     * @param revision that of the plan whose state this is
     * @param positions by input id, how far it has read; absent if it is at the common epoch
     * @param stages by stage id, the state files of each partition
     * @param table absent if nothing has been written since it was created or told to rebuild
     * @param image its rows when it was last at the common epoch; absent if it never was
     * @param imageEpoch that epoch
     */
    public record JobRecord(
            String revision,
            @Nullable Map<String, String> positions,
            Map<String, List<List<StateFile>>> stages,
            @Nullable TableRecord table,
            @Nullable TableImage image,
            long imageEpoch,
            Times times) {}

    /** The files in the deployment's state folder that this record needs. */
    public Set<String> files() {
        Set<String> files = new HashSet<>();
        jobs.values().stream()
                .flatMap(job -> job.stages().values().stream())
                .flatMap(List::stream)
                .flatMap(List::stream)
                .forEach(file -> files.add(file.location()));
        if (errorsFile != null) {
            files.add(errorsFile);
        }
        return files;
    }
}
