import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/**
 * Runs Kafka's own tools and Java clients inside one JVM, which saves seconds on each call. Reads
 * one JSON request per line and answers each with one line: a "result" or an "error".
 */
public class KafkaDriver {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Duration POLL = Duration.ofMillis(50);
  static final int TIMEOUT_SECONDS = 60;

  public static void main(String[] args) throws Exception {
    PrintStream replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    Tools.captureOutput();
    Tools.trapExit();
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Map<String, Object> reply;
      try {
        reply = Map.of("result", handle(JSON.readTree(line)));
      } catch (Exception failure) {
        reply = Map.of("error", failure.toString());
      }
      replies.println(JSON.writeValueAsString(reply));
    }
    Runtime.getRuntime().halt(0);
  }

  static Object handle(JsonNode request) throws Exception {
    String servers = request.path("servers").asText();
    String topic = request.path("topic").asText();
    switch (request.get("op").asText()) {
      case "tool":
        return Tools.run(request.get("main").asText(), strings(request.get("args")));
      case "produce":
        return Clients.produce(servers, topic, request.get("partition").asInt(),
            request.hasNonNull("timestamp") ? request.get("timestamp").asLong() : null,
            strings(request.get("values")));
      case "consume":
        return Clients.consumeAll(servers, topic).stream().map(ConsumerRecord::value).toList();
      case "live-keys":
        return Clients.liveKeys(servers, topic);
      case "start-producer":
        String padding = "x".repeat(request.path("padding").asInt());
        return new Job().start(job -> Clients.keepProducing(servers, topic, padding, job));
      case "start-consumer":
        String group = request.get("group").asText();
        Map<String, Object> member =
            Map.of("group.id", group, "group.protocol", request.get("protocol").asText());
        return new Job().start(job -> Clients.keepConsuming(servers, topic, member, job));
      case "start-share-consumer":
        return new Job().start(
            job -> Clients.keepSharing(servers, topic, request.get("group").asText(), job));
      case "start-streams":
        return new Job().start(job -> Clients.keepStreaming(servers, topic, request, job));
      case "count":
        return Clients.count(servers, topic, request.get("sink").asText(), request.get("settings"));
      case "stop":
        return Job.ALL.get(request.get("job").asInt()).stop();
      default:
        throw new IllegalArgumentException("unknown request " + request);
    }
  }

  static String[] strings(JsonNode array) {
    return JSON.convertValue(array, String[].class);
  }

  /** Calls a tool's main method as if it were a process. */
  static class Tools {
    static final ByteArrayOutputStream OUT = new ByteArrayOutputStream();
    static final ByteArrayOutputStream ERR = new ByteArrayOutputStream();
    static Integer status;

    static class Exited extends Error {}

    // The streams are replaced once, since Scala keeps the first ones that it sees.
    static void captureOutput() {
      System.setOut(new PrintStream(OUT, true, StandardCharsets.UTF_8));
      System.setErr(new PrintStream(ERR, true, StandardCharsets.UTF_8));
    }

    static void trapExit() throws Exception {
      Class<?> exit = exitClass();
      Class<?> procedure = Class.forName(exit.getName() + "$Procedure");
      Object trap = Proxy.newProxyInstance(procedure.getClassLoader(), new Class<?>[] {procedure},
          (proxy, method, args) -> { throw exited((Integer) args[0]); });
      exit.getMethod("setExitProcedure", procedure).invoke(null, trap);
      exit.getMethod("setHaltProcedure", procedure).invoke(null, trap);
    }

    // The class is in a different package in Kafka 3.9 and 4.4, so it cannot be imported.
    static Class<?> exitClass() throws ClassNotFoundException {
      try {
        return Class.forName("org.apache.kafka.common.utils.internals.Exit");
      } catch (ClassNotFoundException older) {
        return Class.forName("org.apache.kafka.common.utils.Exit");
      }
    }

    // A tool may catch Exited and exit again. A real process would have ended at the first.
    static Exited exited(int code) {
      if (status == null) {
        status = code;
      }
      return new Exited();
    }

    static Map<String, Object> run(String mainClass, String[] args) throws Exception {
      OUT.reset();
      ERR.reset();
      status = null;
      try {
        var main = Class.forName(mainClass).getDeclaredMethod("main", String[].class);
        main.setAccessible(true);
        main.invoke(null, (Object) args);
      } catch (InvocationTargetException thrown) {
        if (status == null) {
          thrown.getCause().printStackTrace();
          status = 1;
        }
      }
      return Map.of("status", status == null ? 0 : status, "stdout",
          OUT.toString(StandardCharsets.UTF_8), "stderr", ERR.toString(StandardCharsets.UTF_8));
    }
  }

  /** A client that runs in the background and collects record values until it is stopped. */
  static class Job {
    static final List<Job> ALL = new ArrayList<>();

    interface Work {
      List<String> run(Job job) throws Exception;
    }

    final CountDownLatch underWay = new CountDownLatch(1);
    volatile boolean stopping;
    FutureTask<List<String>> task;

    /** Returns the job's number once it is under way. */
    int start(Work work) throws Exception {
      task = new FutureTask<>(() -> work.run(this));
      new Thread(task).start();
      if (!underWay.await(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        stop();
        throw new IllegalStateException("the client did not get under way");
      }
      ALL.add(this);
      return ALL.size() - 1;
    }

    List<String> stop() throws Exception {
      stopping = true;
      return task.get(2 * TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }
  }

  static class Clients {
    // Requests may be large, so that a size limit is the broker's and not the client's.
    static KafkaProducer<String, String> producer(String servers) {
      Map<String, Object> settings = Map.of("bootstrap.servers", servers, "acks", "all",
          "max.request.size", 16 << 20, "linger.ms", 0, "request.timeout.ms", 10_000,
          "delivery.timeout.ms", TIMEOUT_SECONDS * 1000);
      return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    static KafkaConsumer<String, String> consumer(String servers, Map<String, Object> extra) {
      Map<String, Object> settings =
          new HashMap<>(Map.of("bootstrap.servers", servers, "auto.offset.reset", "earliest",
              "allow.auto.create.topics", false, "fetch.max.wait.ms", 50));
      settings.putAll(extra);
      return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    /** Returns the name of the exception for each record that was not acknowledged. */
    static List<String> produce(String servers, String topic, int partition, Long timestamp,
        String[] values) throws Exception {
      List<Future<?>> sends = new ArrayList<>();
      try (var producer = producer(servers)) {
        for (String value : values) {
          sends.add(producer.send(new ProducerRecord<>(topic, partition, timestamp, value, value)));
        }
      }
      List<String> errors = new ArrayList<>();
      for (Future<?> send : sends) {
        try {
          send.get();
        } catch (ExecutionException failure) {
          errors.add(failure.getCause().getClass().getSimpleName());
        }
      }
      return errors;
    }

    /** Returns the keys whose last record is not a tombstone. */
    static List<String> liveKeys(String servers, String topic) {
      Map<String, String> last = new HashMap<>();
      consumeAll(servers, topic).forEach(record -> last.put(record.key(), record.value()));
      return last.keySet().stream().filter(key -> last.get(key) != null).toList();
    }

    /** Returns every record that the topic holds now. */
    static List<ConsumerRecord<String, String>> consumeAll(String servers, String topic) {
      try (var consumer = consumer(servers, Map.of())) {
        List<TopicPartition> partitions = new ArrayList<>();
        for (var info : consumer.partitionsFor(topic)) {
          partitions.add(new TopicPartition(topic, info.partition()));
        }
        if (partitions.isEmpty()) {
          throw new IllegalStateException("there is no topic " + topic);
        }
        consumer.assign(partitions);
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
          if (System.nanoTime() > deadline) {
            throw new IllegalStateException("did not reach the end of " + topic);
          }
          consumer.poll(POLL).forEach(records::add);
        }
        return records;
      }
    }

    /** Returns the values that every in-sync replica acknowledged. */
    static List<String> keepProducing(String servers, String topic, String padding, Job job)
        throws Exception {
      List<String> acknowledged = Collections.synchronizedList(new ArrayList<>());
      try (var producer = producer(servers)) {
        for (int count = 0; !job.stopping; count++) {
          String value = "record-" + count + padding;
          producer.send(new ProducerRecord<>(topic, value, value), (metadata, failure) -> {
            if (failure == null) {
              acknowledged.add(value);
              job.underWay.countDown();
            }
          });
          Thread.sleep(20);
        }
      }
      return acknowledged;
    }

    /** Returns the values that this member of the group received. */
    static List<String> keepConsuming(
        String servers, String topic, Map<String, Object> member, Job job) {
      List<String> values = new ArrayList<>();
      try (var consumer = consumer(servers, member)) {
        consumer.subscribe(List.of(topic));
        while (!job.stopping) {
          consumer.poll(POLL).forEach(record -> values.add(record.value()));
          if (!consumer.assignment().isEmpty()) {
            job.underWay.countDown();
          }
        }
      }
      return values;
    }

    /** A share consumer is not told when it has joined, so it may not have yet. */
    static List<String> keepSharing(String servers, String topic, String group, Job job) {
      Map<String, Object> settings = Map.of("bootstrap.servers", servers, "group.id", group);
      var text = new StringDeserializer();
      try (var consumer = new KafkaShareConsumer<>(settings, text, text)) {
        consumer.subscribe(List.of(topic));
        while (!job.stopping) {
          consumer.poll(POLL);
          job.underWay.countDown();
        }
      }
      return List.of();
    }

    static List<String> keepStreaming(String servers, String topic, JsonNode request, Job job)
        throws InterruptedException {
      var topology = new StreamsBuilder();
      topology.stream(topic).foreach((key, value) -> {});
      String bytes = "org.apache.kafka.common.serialization.Serdes$ByteArraySerde";
      var settings = new StreamsConfig(
          Map.of("bootstrap.servers", servers, "application.id", request.get("group").asText(),
              "group.protocol", "streams", "state.dir", request.get("folder").asText(),
              "default.key.serde", bytes, "default.value.serde", bytes));
      try (var streams = new KafkaStreams(topology.build(), settings)) {
        streams.start();
        job.underWay.countDown();
        while (!job.stopping) {
          Thread.sleep(POLL.toMillis());
        }
      }
      return List.of();
    }

    /** Grouping by value needs a repartition topic, and counting needs a changelog topic. */
    static List<String> count(String servers, String source, String sink, JsonNode extra)
        throws Exception {
      var outcome = new CompletableFuture<List<String>>();
      var topology = new StreamsBuilder();
      topology.<String, String>stream(source)
          .groupBy((key, value) -> value)
          .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
          .toStream()
          .mapValues((value, count) -> value + "=" + count)
          .peek((key, value) -> outcome.complete(List.of()))
          .to(sink);
      Map<String, Object> settings = new HashMap<>(
          Map.of("bootstrap.servers", servers, "default.key.serde", Serdes.StringSerde.class,
              "default.value.serde", Serdes.StringSerde.class, "statestore.cache.max.bytes", 0));
      extra.properties().forEach(entry -> settings.put(entry.getKey(), entry.getValue().asText()));
      try (var streams = new KafkaStreams(topology.build(), new StreamsConfig(settings))) {
        streams.setUncaughtExceptionHandler(failure -> {
          List<String> causes = new ArrayList<>();
          for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            causes.add(cause.toString());
          }
          outcome.complete(causes);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
        return outcome.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
      }
    }
  }
}
