import java.util.LinkedList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.mllib.classification.StreamingLogisticRegressionWithSGD;
import org.apache.spark.mllib.linalg.Vectors;
import org.apache.spark.mllib.regression.LabeledPoint;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.streaming.Durations;
import org.apache.spark.streaming.api.java.JavaDStream;
import org.apache.spark.streaming.api.java.JavaStreamingContext;

/** MLlib's streaming learner with no Python in its path, which is its fastest set-up. */
public class MllibPeer {
  private static JavaStreamingContext streaming;

  /** Learns micro-batches of numbers followed by a label. The last weight is the intercept. */
  public static double[] learn(
      JavaSparkContext spark, List<Dataset<Row>> batches, int iterations, double step)
      throws InterruptedException {
    int width = batches.get(0).columns().length;
    Queue<JavaRDD<LabeledPoint>> queue = new LinkedList<>();
    for (Dataset<Row> batch : batches) {
      JavaRDD<LabeledPoint> points = batch.queryExecution().toRdd().toJavaRDD().map(row -> {
        double[] x = new double[width];
        for (int j = 0; j < width - 1; j++) x[j] = row.getDouble(j);
        x[width - 1] = 1;
        return new LabeledPoint(row.getBoolean(width - 1) ? 1 : 0, Vectors.dense(x));
      });
      queue.add(points.cache());
    }
    StreamingLogisticRegressionWithSGD learner = new StreamingLogisticRegressionWithSGD()
        .setInitialWeights(Vectors.zeros(width)).setNumIterations(iterations).setStepSize(step);
    streaming = new JavaStreamingContext(spark, Durations.milliseconds(20));
    JavaDStream<LabeledPoint> stream = streaming.queueStream(queue, true);
    learner.trainOn(stream);
    CountDownLatch left = new CountDownLatch(batches.size());
    stream.foreachRDD(points -> {
      points.unpersist(false);
      left.countDown();
    });
    streaming.start();
    left.await();
    return learner.latestModel().weights().toArray();
  }

  public static void stop() {
    streaming.stop(false, true);
  }
}
