package io.freshet.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.io.ByteStreams;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.catalog.WarehouseFileStore;
import io.freshet.testing.Services;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Files in MinIO, reached through a relay that can close a connection in the middle of a reply. */
class S3FilesIT {
    private static final int CUT_BYTES = 40_000;

    private final String bucket = Services.s3().createBucket();
    private final AtomicInteger cuts = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> clients = new CopyOnWriteArrayList<>();
    private ServerSocket relay;
    private Lake lake;
    private FileIO io;

    @BeforeEach
    void open() throws IOException {
        relay = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.execute(this::accept);
        Map<String, String> options = new HashMap<>(Services.s3().options());
        options.put("s3.endpoint", "http://127.0.0.1:" + relay.getLocalPort());
        options.put("warehouse.path", bucket);
        lake = Lake.open(CatalogSpec.fromOptions(new Options("the catalog", options)));
        io = ((WarehouseFileStore) ControlTable.open(lake, "default").files()).io();
    }

    @AfterEach
    void close() throws IOException {
        lake.close();
        relay.close();
        threads.shutdownNow();
    }

    @Test
    void aReplyThatIsCutOffIsResumed() throws IOException {
        byte[] content = new byte[5 * CUT_BYTES];
        new Random(1).nextBytes(content);
        write("file", content);

        try (InputStream input = io.newInputFile(bucket + "/file").newStream()) {
            assertThat(input.readAllBytes()).isEqualTo(content);
        }
        assertThat(cuts).hasValueGreaterThan(3);
    }

    @Test
    void missingEmptyAndShortFilesAreAsOnDisk() throws IOException {
        WarehouseFileStore files = new WarehouseFileStore(io);
        write("empty", new byte[0]);
        write("short", new byte[3]);

        assertThatThrownBy(() -> files.open(bucket + "/missing", 0)).isInstanceOf(FileNotFoundException.class);
        assertThatThrownBy(io.newInputFile(bucket + "/missing")::getLength).isInstanceOf(NotFoundException.class);
        assertThat(files.open(bucket + "/empty", 0)).isEmpty();
        assertThat(files.open(bucket + "/short", 3)).isEmpty();

        ((SupportsBulkOperations) io).deleteFiles(List.of(bucket + "/empty", bucket + "/short", bucket + "/missing"));
        assertThat(io.newInputFile(bucket + "/short").exists()).isFalse();
    }

    @Test
    void everyFailureOfAnOutageNamesTheBucketAndTheEndpoint() throws IOException {
        relay.close();
        for (Socket client : clients) {
            client.close();
        }
        String file = bucket + "/file";

        assertThat(List.<ThrowingCallable>of(
                        () -> write("file", new byte[1]),
                        () -> new WarehouseFileStore(io).open(file, 0).read(),
                        () -> io.deleteFile(file),
                        () -> ((SupportsPrefixOperations) io).listPrefix(file).forEach(found -> {})))
                .allSatisfy(call -> assertThat(FreshetException.describe(catchThrowable(call)))
                        .contains(
                                '"' + URI.create(bucket).getHost() + "\" at http://127.0.0.1:" + relay.getLocalPort()));
    }

    private void write(String name, byte[] content) throws IOException {
        try (OutputStream output = io.newOutputFile(bucket + "/" + name).createOrOverwrite()) {
            output.write(content);
        }
    }

    private void accept() {
        URI store = URI.create(Services.s3().endpoint());
        try {
            while (true) {
                Socket client = relay.accept();
                clients.add(client);
                Socket server = new Socket(store.getHost(), store.getPort());
                threads.execute(() -> copy(client, server, Long.MAX_VALUE));
                threads.execute(() -> copy(server, client, CUT_BYTES));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void copy(Socket from, Socket to, long limit) {
        try (from;
                to) {
            if (ByteStreams.limit(from.getInputStream(), limit).transferTo(to.getOutputStream()) == limit) {
                cuts.incrementAndGet();
            }
        } catch (IOException closed) {
            // The other direction ended first.
        }
    }
}
