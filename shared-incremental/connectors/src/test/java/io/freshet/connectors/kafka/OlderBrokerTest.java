package io.freshet.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;
import org.junit.jupiter.api.Test;

/** A stand-in with the request versions of Kafka 2.8, which tells a topic's id but cannot be asked by it. */
class OlderBrokerTest {
    private static final String HOST = "127.0.0.1";
    private static final Map<ApiKeys, Integer> VERSIONS =
            Map.of(ApiKeys.API_VERSIONS, 3, ApiKeys.METADATA, 11, ApiKeys.LIST_OFFSETS, 6);

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @Test
    void aTopicIsPolledAgainAndAgain() throws IOException {
        try (ServerSocket broker = new ServerSocket(0, 10, InetAddress.getByName(HOST));
                Source source = new KafkaConnector()
                        .open(new SourceSpec(
                                "s",
                                Schema.of(new Field("n", Type.INTEGER)),
                                Map.of(
                                        "topic",
                                        "t",
                                        "properties.bootstrap.server",
                                        HOST + ":" + broker.getLocalPort(),
                                        "properties.sync.call.timeout",
                                        "60s"),
                                null,
                                null))) {
            var unused = threads.submit(() -> accept(broker));
            for (int poll = 0; poll < 3; poll++) {
                assertThat(TopicPosition.parse(source.end()).offsets()).containsExactly(7L);
            }
        } finally {
            threads.shutdown();
        }
    }

    private Void accept(ServerSocket broker) throws IOException {
        while (true) {
            Socket client = broker.accept();
            var unused = threads.submit(() -> serve(client));
        }
    }

    private static Void serve(Socket client) throws IOException {
        try (client) {
            DataInputStream in = new DataInputStream(client.getInputStream());
            DataOutputStream out = new DataOutputStream(client.getOutputStream());
            while (true) {
                RequestHeader request = RequestHeader.parse(ByteBuffer.wrap(in.readNBytes(in.readInt())));
                ResponseHeader header = request.toResponseHeader();
                boolean tooNew = request.apiVersion() > VERSIONS.get(request.apiKey());
                ByteBuffer reply = RequestUtils.serialize(
                        header.data(),
                        header.headerVersion(),
                        tooNew
                                ? versions()
                                        .setErrorCode(
                                                org.apache.kafka.common.protocol.Errors.UNSUPPORTED_VERSION.code())
                                : answer(request.apiKey(), client.getLocalPort()),
                        tooNew ? 0 : request.apiVersion());
                out.writeInt(reply.remaining());
                out.write(reply.array(), reply.position(), reply.remaining());
            }
        }
    }

    private static ApiVersionsResponseData versions() {
        ApiVersionsResponseData data = new ApiVersionsResponseData();
        VERSIONS.forEach((key, newest) -> data.apiKeys()
                .add(new ApiVersionsResponseData.ApiVersion().setApiKey(key.id).setMaxVersion(newest.shortValue())));
        return data;
    }

    private static ApiMessage answer(ApiKeys request, int port) {
        if (request == ApiKeys.LIST_OFFSETS) {
            return new ListOffsetsResponseData()
                    .setTopics(List.of(new ListOffsetsResponseData.ListOffsetsTopicResponse()
                            .setName("t")
                            .setPartitions(
                                    List.of(new ListOffsetsResponseData.ListOffsetsPartitionResponse().setOffset(7)))));
        }
        MetadataResponseData metadata = new MetadataResponseData().setControllerId(0);
        metadata.brokers()
                .add(new MetadataResponseData.MetadataResponseBroker()
                        .setHost(HOST)
                        .setPort(port));
        metadata.topics()
                .add(new MetadataResponseData.MetadataResponseTopic()
                        .setName("t")
                        .setTopicId(new org.apache.kafka.common.Uuid(2, 8))
                        .setPartitions(List.of(new MetadataResponseData.MetadataResponsePartition())));
        return request == ApiKeys.METADATA ? metadata : versions();
    }
}
