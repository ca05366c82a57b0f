//! Clipping, thinning and dashing, in CSS pixels with y pointing down.

pub type Coordinates = [f64; 2];

const DASH: f64 = 4.5;
/// The most dashes and gaps of one path.
const MOST_DASHES: f64 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    #[must_use]
    pub fn grown(&self, by: f64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn contains(&self, [x, y]: Coordinates) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    pub(super) fn nearest(&self, [x, y]: Coordinates) -> Coordinates {
        [x.max(self.left).min(self.right), y.max(self.top).min(self.bottom)]
    }

    /// How far inside each of the four sides a point lies.
    fn depths(&self, [x, y]: Coordinates) -> [f64; 4] {
        [x - self.left, self.right - x, y - self.top, self.bottom - y]
    }

    /// The pieces of a path that lie inside. A point that is not finite breaks the path.
    pub(super) fn clip_path(&self, path: &[Coordinates]) -> Vec<Vec<Coordinates>> {
        let mut pieces: Vec<Vec<Coordinates>> = Vec::new();
        let mut joined = false;
        for pair in path.windows(2) {
            let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
            for (a, b) in self.depths(pair[0]).into_iter().zip(self.depths(pair[1])) {
                if !(a + b).is_finite() || (a < 0.0 && b < 0.0) {
                    leave = -1.0;
                } else if a < 0.0 {
                    enter = enter.max(a / (a - b));
                } else if b < 0.0 {
                    leave = leave.min(a / (a - b));
                }
            }
            if enter <= leave {
                let end = along(pair[0], pair[1], leave);
                match pieces.last_mut() {
                    Some(piece) if joined => piece.push(end),
                    _ => pieces.push(vec![along(pair[0], pair[1], enter), end]),
                }
            }
            joined = enter <= leave && leave == 1.0;
        }
        pieces
    }

    /// The part of a polygon that lies inside, cut by one side at a time.
    pub(super) fn clip_polygon(&self, polygon: Vec<Coordinates>) -> Vec<Coordinates> {
        (0..4).fold(polygon, |polygon, side| {
            let mut kept = Vec::with_capacity(polygon.len());
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                let (a, b) = (self.depths(from)[side], self.depths(to)[side]);
                if a >= 0.0 {
                    kept.push(from);
                }
                if (a >= 0.0) != (b >= 0.0) {
                    kept.push(along(from, to, a / (a - b)));
                }
            }
            kept
        })
    }
}

pub fn along(from: Coordinates, to: Coordinates, share: f64) -> Coordinates {
    [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share]
}

pub fn distance(a: Coordinates, b: Coordinates) -> f64 {
    ((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])).sqrt()
}

/// Keeps the first, highest, lowest and last point of each visit to a column of pixels, which looks the same.
pub fn thin(path: &[Coordinates]) -> Vec<Coordinates> {
    let mut kept = Vec::new();
    for visit in path.chunk_by(|a, b| a[0] as i32 == b[0] as i32 && a[1].is_finite() == b[1].is_finite()) {
        let (mut top, mut bottom) = (0, 0);
        for (index, point) in visit.iter().enumerate() {
            if point[1] < visit[top][1] {
                top = index;
            }
            if point[1] > visit[bottom][1] {
                bottom = index;
            }
        }
        kept.extend([0, top.min(bottom), top.max(bottom), visit.len() - 1].map(|index| visit[index]));
    }
    kept.dedup();
    kept
}

/// Cuts a path into dashes, which grow longer on a path so long that they would be too many to draw.
pub fn dashes(path: &[Coordinates]) -> Vec<Vec<Coordinates>> {
    let total: f64 = path.windows(2).map(|pair| distance(pair[0], pair[1])).sum();
    let dash = (total / MOST_DASHES).max(DASH);
    let mut pieces = Vec::new();
    let mut piece = Vec::from_iter(path.first().copied());
    let mut left = dash;
    for pair in path.windows(2) {
        let length = distance(pair[0], pair[1]);
        let mut done = 0.0;
        while length - done > left {
            done += left;
            let cut = along(pair[0], pair[1], done / length);
            piece.push(cut);
            pieces.push(piece);
            piece = vec![cut];
            left = dash;
        }
        left -= length - done;
        piece.push(pair[1]);
    }
    pieces.push(piece);
    // Every other piece is a gap.
    pieces.into_iter().step_by(2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_leaves_is_cut_where_it_crosses() {
        let pieces = Rect::new(0.0, 0.0, 10.0, 10.0).clip_path(&[[0.0, 0.0], [4.0, 20.0], [8.0, 0.0]]);
        assert_eq!(pieces, [[[0.0, 0.0], [2.0, 10.0]], [[6.0, 10.0], [8.0, 0.0]]]);
    }

    #[test]
    fn thinning_keeps_a_spike() {
        let path: Vec<Coordinates> =
            (0..1000).map(|i| [f64::from(i) / 1000.0, f64::from(i == 417)]).collect();
        assert_eq!(thin(&path), [[0.0, 0.0], [0.417, 1.0], [0.999, 0.0]]);
    }
}
