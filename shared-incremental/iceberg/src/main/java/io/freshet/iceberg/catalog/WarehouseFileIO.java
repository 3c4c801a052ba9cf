package io.freshet.iceberg.catalog;

import com.google.common.collect.Iterables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Files on local disk or S3, by their location. It holds only settings, so it is cheap to make and to send. */
final class WarehouseFileIO implements SupportsPrefixOperations, SupportsBulkOperations, SupportsStorageCredentials {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(WarehouseFileIO.class);
    private static final long RETRY_MILLIS = 1_000;
    private static final LocalFileIO LOCAL = new LocalFileIO();
    private static final List<String> VENDED_ACCESS = List.of(
            "s3.session-token",
            "s3.session-token-expires-at-ms",
            "s3.remote-signing-enabled",
            "client.refresh-credentials-endpoint");

    private final Map<String, String> own;
    private volatile S3Files.Access access;
    private transient @Nullable Supplier<FileIO> renewal;
    private transient volatile long renewMillis;

    /**
     * Settings under Iceberg's names.
     *
     * @param own the user's, which win: a catalog often knows the store by an address that only it can reach
     */
    WarehouseFileIO(Map<String, String> fromCatalog, Map<String, String> own) {
        this.own = Map.copyOf(own);
        Map<String, String> properties = new HashMap<>(fromCatalog);
        if (hasOwnKeys()) {
            VENDED_ACCESS.forEach(properties::remove);
        }
        properties.putAll(own);
        access = new S3Files.Access(Map.copyOf(properties), List.of());
    }

    static boolean isS3(String location) {
        return location.startsWith("s3://") || location.startsWith("s3a://") || location.startsWith("s3n://");
    }

    @Override
    public InputFile newInputFile(String location) {
        return whole(io(location).newInputFile(location));
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return whole(io(location).newInputFile(location, length));
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return io(location).newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        io(location).deleteFile(location);
    }

    @Override
    public void deleteFiles(Iterable<String> locations) {
        Iterables.filter(locations, location -> !isS3(location)).forEach(this::deleteFile);
        Iterable<String> objects = Iterables.filter(locations, WarehouseFileIO::isS3);
        if (!Iterables.isEmpty(objects)) {
            S3Files.delete(freshAccess(), objects);
        }
    }

    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
        return io(prefix).listPrefix(prefix);
    }

    @Override
    public void deletePrefix(String prefix) {
        io(prefix).deletePrefix(prefix);
    }

    @Override
    public Map<String, String> properties() {
        return access.properties();
    }

    @Override
    public void setCredentials(List<StorageCredential> credentials) {
        if (hasOwnKeys()) {
            return;
        }
        List<StorageCredential> adjusted = new ArrayList<>();
        for (StorageCredential credential : credentials) {
            Map<String, String> config = new HashMap<>(credential.config());
            config.putAll(own);
            adjusted.add(StorageCredential.create(credential.prefix(), config));
        }
        access = new S3Files.Access(access.properties(), adjusted);
    }

    @Override
    public List<StorageCredential> credentials() {
        return access.credentials();
    }

    /** Makes a file appear whole. Unless {@code replace} is set, it gives false if the file is already there. */
    boolean publish(String location, byte[] content, boolean replace) {
        return isS3(location)
                ? S3Files.publish(freshAccess(), location, content, replace)
                : LOCAL.publish(location, content, replace);
    }

    /** Says how to get new credentials, should the catalog have vended some that expire and no address to refresh them at. */
    synchronized void renewFrom(Supplier<FileIO> source) {
        renewal = source;
        renewMillis = access.renewalMillis(System.currentTimeMillis());
    }

    private S3Files.Access freshAccess() {
        if (renewMillis != 0 && System.currentTimeMillis() >= renewMillis) {
            renew();
        }
        return access;
    }

    private synchronized void renew() {
        long now = System.currentTimeMillis();
        if (renewal == null || now < renewMillis) {
            return;
        }
        try {
            if (renewal.get() instanceof WarehouseFileIO renewed) {
                access = renewed.access;
            }
        } catch (RuntimeException e) {
            LOG.debug("Cannot renew the vended credentials, and goes on with the old ones", e);
        }
        renewMillis = Math.max(now + RETRY_MILLIS, access.renewalMillis(now));
    }

    /** A copy that is sent to a task starts with credentials that are good for a while. */
    private void writeObject(ObjectOutputStream output) throws IOException {
        freshAccess();
        output.defaultWriteObject();
    }

    /** Whether its access to this location may end at the folder of the table that it came with. */
    boolean isConfined(String location) {
        return isS3(location) && access.isVended();
    }

    private static InputFile whole(InputFile file) {
        return isS3(file.location()) ? new S3Input(file) : file;
    }

    private boolean hasOwnKeys() {
        return own.containsKey("s3.access-key-id");
    }

    private SupportsPrefixOperations io(String location) {
        if (isS3(location)) {
            return S3Files.io(freshAccess(), location);
        }
        if (LocalFileIO.handles(location)) {
            return LOCAL;
        }
        throw new FreshetException(
                ErrorCode.NOT_SUPPORTED, "cannot use " + location + ": files must be on local disk or on S3");
    }
}
