package io.freshet.trino;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.airlift.units.MinDataSize;
import io.airlift.units.MinDuration;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code freshet.*} properties of a catalog file. The shared settings override those in the home. */
public final class FreshetConfig {
    private @Nullable String home;
    private @Nullable DataSize memory;
    private @Nullable Integer parallelism;
    private @Nullable Duration checkpointInterval;
    private @Nullable String deployment;
    private @Nullable Boolean maintain;
    private List<String> catalogAliases = List.of();
    private List<String> allowedLocalPaths = List.of();
    private boolean allowStorageAccess;

    public @Nullable String getHome() {
        return home;
    }

    @Config("freshet.home")
    @ConfigDescription(
            "The folder for spilled state and freshet.properties; without iceberg.catalog.type, for the catalog too")
    public FreshetConfig setHome(@Nullable String home) {
        this.home = home;
        return this;
    }

    @MinDataSize("1MB")
    public @Nullable DataSize getMemory() {
        return memory;
    }

    @Config("freshet.memory")
    @ConfigDescription("What maintenance may hold on the coordinator's heap before it spills to disk")
    public FreshetConfig setMemory(@Nullable DataSize memory) {
        this.memory = memory;
        return this;
    }

    @Min(1)
    @Max(256)
    public @Nullable Integer getParallelism() {
        return parallelism;
    }

    @Config("freshet.parallelism")
    @ConfigDescription("The number of threads that maintain views")
    public FreshetConfig setParallelism(@Nullable Integer parallelism) {
        this.parallelism = parallelism;
        return this;
    }

    @MinDuration("1ms")
    public @Nullable Duration getCheckpointInterval() {
        return checkpointInterval;
    }

    @Config("freshet.checkpoint.interval")
    @ConfigDescription("The time between checkpoints, and the default time between commits")
    public FreshetConfig setCheckpointInterval(@Nullable Duration checkpointInterval) {
        this.checkpointInterval = checkpointInterval;
        return this;
    }

    public @Nullable String getDeployment() {
        return deployment;
    }

    @Config("freshet.deployment")
    @ConfigDescription("The name that scopes definitions, the lease and state within the Iceberg catalog")
    public FreshetConfig setDeployment(@Nullable String deployment) {
        this.deployment = deployment;
        return this;
    }

    public @Nullable Boolean getMaintain() {
        return maintain;
    }

    @Config("freshet.maintain")
    @ConfigDescription("Whether the coordinator takes the lease when it is free")
    public FreshetConfig setMaintain(@Nullable Boolean maintain) {
        this.maintain = maintain;
        return this;
    }

    public List<String> getCatalogAliases() {
        return catalogAliases;
    }

    @Config("freshet.catalog-aliases")
    @ConfigDescription("Other Trino catalogs that are the same Iceberg catalog, whose tables views may read")
    public FreshetConfig setCatalogAliases(List<String> catalogAliases) {
        this.catalogAliases = List.copyOf(catalogAliases);
        return this;
    }

    public List<String> getAllowedLocalPaths() {
        return allowedLocalPaths;
    }

    @Config("freshet.allowed-local-paths")
    @ConfigDescription("Local folders whose contents SQL may name")
    public FreshetConfig setAllowedLocalPaths(List<String> allowedLocalPaths) {
        this.allowedLocalPaths = List.copyOf(allowedLocalPaths);
        return this;
    }

    public boolean isAllowStorageAccess() {
        return allowStorageAccess;
    }

    @Config("freshet.allow-storage-access")
    @ConfigDescription(
            "Whether SQL may read the Iceberg tables behind views, their metadata tables, and control tables")
    public FreshetConfig setAllowStorageAccess(boolean allowStorageAccess) {
        this.allowStorageAccess = allowStorageAccess;
        return this;
    }
}
