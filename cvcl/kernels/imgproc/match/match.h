// What template matching knows of each channel before it looks at any window, and how windows are scored.
//
// Scores are put together from sums about means, which keep their digits in float32. Below, w is the mask's weight,
// T the template less its weighted mean, and I a window less its own.

typedef struct {
    // A typical value of the image, taken from it before correlating, and its mean square about that.
    float centre, spread;
    // The template's mean, and the sums of w, w^2, w^2 T and w^2 T^2.
    float mean, weight, weight2, rest, variance, unused;
} MatchFacts;

// Over all channels: the sums of w^2 I T and w^2 I^2, what the means add to the score, and the other sums of squares.
typedef struct { float covariance, variance, extra, image2, template_variance, template2; } MatchTerms;

// `mean` is the window's, `rest` its sum of w^2 I.
INLINE void match_channel(MatchTerms *terms, MatchFacts facts, const int method, float mean, float rest)
{
    const float gap = mean - facts.mean;
    terms->covariance -= (mean - facts.centre) * facts.rest;
    terms->extra += method < 2 ? gap * (2 * (rest - facts.rest) + gap * facts.weight2)
                               : facts.mean * rest + mean * (facts.rest + facts.mean * facts.weight2);
    terms->image2 += mean * (2 * rest + mean * facts.weight2);
    terms->template_variance += facts.variance;
    terms->template2 += facts.variance + facts.mean * (2 * facts.rest + facts.mean * facts.weight2);
}

INLINE float match_score(MatchTerms terms, const int method, const bool masked)
{
    const float variance = terms.variance < 0 ? 0 : terms.variance, image2 = terms.image2 + variance;
    // No covariance is larger than this; it removes a transform's noise from flat windows.
    const float bound = SQRT(float, variance) * SQRT(float, terms.template_variance);
    const float covariance = terms.covariance > bound ? bound : terms.covariance < -bound ? -bound : terms.covariance;
    const float distance = variance + terms.template_variance - 2 * covariance + terms.extra;
    const float value = method < 2 ? (distance < 0 ? 0 : distance) : method < 4 ? covariance + terms.extra : covariance;
    if (method % 2 == 0) return value;
    if (method == 5) {
        // cv2 calls a window flat below this variance, and lets a flat template match everywhere.
        const bool flat = (bound == 0) | (!masked & (variance <= MIN(0.5f, 10 * FLT_EPSILON * image2)));
        const float ratio = value / bound;
        return terms.template_variance == 0 && !masked ? 1 : flat ? 0 : ratio;
    }
    const float scale = SQRT(float, image2 < 0 ? 0 : image2) * SQRT(float, terms.template2), ratio = value / scale;
    if (method == 1 && masked) return value == 0 ? 0 : ratio;
    return scale == 0 ? method == 1 : ratio > 1 ? 1 : ratio < -1 ? -1 : ratio;
}
