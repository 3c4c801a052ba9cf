package io.freshet.runtime;

import io.freshet.engine.memory.Scratch;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.write.Offload;
import io.freshet.runtime.execute.LocalExecutor;
import io.freshet.runtime.execute.StageExecutor;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.apache.iceberg.catalog.Catalog;

/** What an embedding program may do differently. The defaults suit a process that maintains views on its own threads. */
public interface Host {
    Host DEFAULT = new Host() {};

    default Catalog openCatalog(CatalogSpec spec) {
        return spec.open();
    }

    /** The executor for maintenance. One-off queries always run in this process. */
    default StageExecutor executor(int parallelism, Executor threads, Scratch scratch) {
        return new LocalExecutor(parallelism, threads, scratch, () -> false);
    }

    /**
     * An executor for one sink's writer, whose steps run while the others' do, and take no turn among them. Each of its
     * steps is a checkpoint.
     */
    default StageExecutor sideExecutor(int partitions, Executor threads, Scratch scratch) {
        return new LocalExecutor(partitions, threads, scratch, () -> false);
    }

    /** Where delete files are written and rows are compacted. */
    default Offload offload() {
        return Offload.NONE;
    }

    /** The environment variables, where secrets and their key may be. */
    default Map<String, String> environment() {
        return System.getenv();
    }

    default long nowMillis() {
        return System.currentTimeMillis();
    }

    /** About how many rows of its sources one step takes while there is a backlog. */
    default long stepRows() {
        return 1 << 17;
    }

    /** Whether the lease on an embedded catalog follows a lock on the home, rather than expiring. */
    default boolean locksHome() {
        return true;
    }

    /** If present, the host runs all work itself. Only file access and the clients of services then use other threads. */
    default Optional<Driver> driver() {
        return Optional.empty();
    }

    /** Runs Freshet's work for a host that calls {@link Freshet#advance} itself. */
    interface Driver {
        /** Takes slow work, such as a commit, to be run at some time. */
        void background(Runnable work);

        /** Called again and again while a statement waits for maintenance. */
        void pause();
    }
}
