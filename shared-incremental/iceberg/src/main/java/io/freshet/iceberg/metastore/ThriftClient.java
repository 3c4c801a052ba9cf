package io.freshet.iceberg.metastore;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;

/** Calls a Thrift service in the binary protocol, unframed and with no SASL. Each call has a connection of its own. */
final class ThriftClient {
    private static final int CALL = 0x80010001;
    private static final int REPLY = 0x80010002;
    private static final int EXCEPTION = 0x80010003;
    private static final int DEFAULT_PORT = 9083;
    private static final int CONNECT_MILLIS = 3_000;
    private static final int READ_MILLIS = 20_000;

    private final List<URI> servers;

    /** The call threw the exception that its method declares under this field id. */
    static final class Thrown extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final int id;

        Thrown(int id, String message) {
            super(message);
            this.id = id;
        }

        int id() {
            return id;
        }
    }

    ThriftClient(String uris) {
        servers = Splitter.on(',')
                .trimResults()
                .splitToStream(uris)
                .map(URI::create)
                .toList();
    }

    /** The result, whose field 0 is what the method returned. A call is sent once. */
    ThriftStruct call(String method, ThriftStruct arguments) {
        ByteArrayDataOutput request = ByteStreams.newDataOutput();
        request.writeInt(CALL);
        ThriftStruct.writeString(request, method);
        request.writeInt(0);
        request.write(arguments.encode());
        try (Socket socket = connect()) {
            socket.setSoTimeout(READ_MILLIS);
            socket.getOutputStream().write(request.toByteArray());
            return reply(new DataInputStream(new BufferedInputStream(socket.getInputStream())));
        } catch (EOFException e) {
            throw new UncheckedIOException(new IOException(
                    "the metastore closed the connection; Kerberos, TLS and framed transport are not supported"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ThriftStruct reply(DataInputStream input) throws IOException {
        int kind = input.readInt();
        if (kind != REPLY && kind != EXCEPTION) {
            throw new IOException("it does not answer in Thrift's binary protocol");
        }
        ThriftStruct.readString(input);
        input.readInt();
        ThriftStruct result = ThriftStruct.read(input);
        if (kind == EXCEPTION) {
            throw new IOException(result.string(1));
        }
        for (int id : result.ids()) {
            if (id != 0) {
                throw new Thrown(id, result.struct(id).string(1));
            }
        }
        return result;
    }

    private Socket connect() throws IOException {
        IOException failure = null;
        for (URI server : servers) {
            Socket socket = new Socket();
            try {
                int port = server.getPort() < 0 ? DEFAULT_PORT : server.getPort();
                socket.connect(new InetSocketAddress(server.getHost(), port), CONNECT_MILLIS);
                return socket;
            } catch (IOException e) {
                socket.close();
                failure = e;
            }
        }
        throw requireNonNull(failure);
    }
}
