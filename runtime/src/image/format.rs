//! Pixel formats: which exist, and how a colour is stored in each (the OpenCL C specification's conversion rules).

use smallvec::SmallVec;

macro_rules! coded_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $code:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum $name { $($variant = $code,)* }

        impl $name {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The one with this OpenCL number.
            pub fn from_code(code: u32) -> Option<Self> {
                Self::ALL.iter().copied().find(|&variant| variant as u32 == code)
            }
        }
    };
}

coded_enum! {
    /// Which channels a pixel has, in memory order. The numbers are OpenCL's, which kernels can read.
    ChannelOrder {
        R = 0x10B0, A = 0x10B1, Rg = 0x10B2, Ra = 0x10B3, Rgb = 0x10B4, Rgba = 0x10B5, Bgra = 0x10B6, Argb = 0x10B7,
        Intensity = 0x10B8, Luminance = 0x10B9, Depth = 0x10BD, Srgba = 0x10C1, Abgr = 0x10C3,
    }
}

coded_enum! {
    /// How a channel is stored. The numbers are OpenCL's, which kernels can read.
    ChannelType {
        SnormInt8 = 0x10D0, SnormInt16 = 0x10D1, UnormInt8 = 0x10D2, UnormInt16 = 0x10D3,
        UnormShort565 = 0x10D4, UnormShort555 = 0x10D5, UnormInt101010 = 0x10D6,
        SignedInt8 = 0x10D7, SignedInt16 = 0x10D8, SignedInt32 = 0x10D9,
        UnsignedInt8 = 0x10DA, UnsignedInt16 = 0x10DB, UnsignedInt32 = 0x10DC, HalfFloat = 0x10DD, Float = 0x10DE,
    }
}

impl ChannelOrder {
    /// For each stored channel, its index in red, green, blue, alpha.
    const fn components(self) -> &'static [usize] {
        match self {
            Self::R | Self::Intensity | Self::Luminance | Self::Depth => &[0],
            Self::A => &[3],
            Self::Rg => &[0, 1],
            Self::Ra => &[0, 3],
            Self::Rgb => &[0, 1, 2],
            Self::Rgba | Self::Srgba => &[0, 1, 2, 3],
            Self::Bgra => &[2, 1, 0, 3],
            Self::Argb => &[3, 0, 1, 2],
            Self::Abgr => &[3, 2, 1, 0],
        }
    }
}

impl ChannelType {
    /// Of one channel, or of a whole packed pixel.
    const fn bytes(self) -> usize {
        match self {
            Self::SnormInt8 | Self::UnormInt8 | Self::SignedInt8 | Self::UnsignedInt8 => 1,
            Self::UnormInt101010 | Self::SignedInt32 | Self::UnsignedInt32 | Self::Float => 4,
            _ => 2,
        }
    }

    /// The bits of red, green and blue, if they share one word.
    const fn packing(self) -> Option<[u32; 3]> {
        match self {
            Self::UnormShort565 => Some([5, 6, 5]),
            Self::UnormShort555 => Some([5, 5, 5]),
            Self::UnormInt101010 => Some([10, 10, 10]),
            _ => None,
        }
    }

    /// A channel's bits, from a component's.
    fn encode(self, component: u32) -> u32 {
        let bits = 8 * self.bytes() as u32;
        let (unsigned_max, signed_max) = (u32::MAX >> (32 - bits), i32::MAX >> (32 - bits));
        let value = f32::from_bits(component);
        match self {
            Self::SnormInt8 | Self::SnormInt16 => {
                ((value * signed_max as f32).round_ties_even() as i32).clamp(-signed_max - 1, signed_max) as u32
            }
            Self::SignedInt8 | Self::SignedInt16 => (component as i32).clamp(-signed_max - 1, signed_max) as u32,
            Self::UnsignedInt8 | Self::UnsignedInt16 => component.min(unsigned_max),
            Self::SignedInt32 | Self::UnsignedInt32 | Self::Float => component,
            Self::HalfFloat => half::f16::from_f32(value).to_bits().into(),
            _ => normalize(value, bits),
        }
    }
}

fn normalize(value: f32, bits: u32) -> u32 {
    (value.clamp(0.0, 1.0) * ((1 << bits) - 1) as f32).round_ties_even() as u32
}

fn linear_to_srgb(value: f32) -> f32 {
    if value < 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// Red, green, blue and alpha, as the bits of floats or of integers, whichever the format holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u32; 4]);

/// A supported pairing of channel order and type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    order: ChannelOrder,
    channel: ChannelType,
}

impl Format {
    /// `None` if the two do not go together.
    pub fn new(order: ChannelOrder, channel: ChannelType) -> Option<Self> {
        use ChannelOrder as Order;
        use ChannelType::*;
        let supported = match order {
            Order::R | Order::A | Order::Rg | Order::Ra | Order::Rgba => channel.packing().is_none(),
            Order::Rgb => channel.packing().is_some(),
            Order::Bgra | Order::Argb | Order::Abgr => channel.bytes() == 1,
            Order::Intensity | Order::Luminance => {
                matches!(channel, UnormInt8 | UnormInt16 | SnormInt8 | SnormInt16 | HalfFloat | Float)
            }
            Order::Depth => matches!(channel, UnormInt16 | Float),
            Order::Srgba => channel == UnormInt8,
        };
        supported.then_some(Self { order, channel })
    }

    /// Every supported format.
    pub fn all() -> impl Iterator<Item = Self> {
        let with_order = |&order| ChannelType::ALL.iter().filter_map(move |&channel| Self::new(order, channel));
        ChannelOrder::ALL.iter().flat_map(with_order)
    }

    /// Which channels a pixel has.
    pub fn order(self) -> ChannelOrder {
        self.order
    }

    /// How each is stored.
    pub fn channel(self) -> ChannelType {
        self.channel
    }

    /// Whether kernels can write it. They can read every format.
    pub fn is_writable(self) -> bool {
        self.order != ChannelOrder::Srgba
    }

    /// The size of a pixel.
    pub fn pixel_bytes(self) -> usize {
        self.channel.bytes() * if self.channel.packing().is_some() { 1 } else { self.order.components().len() }
    }

    pub(crate) fn encode(self, Color(mut color): Color) -> SmallVec<[u8; 16]> {
        let bytes = |word: u32| word.to_le_bytes().into_iter().take(self.channel.bytes());
        if let Some(widths) = self.channel.packing() {
            let append = |word, (bits, component)| word << bits | normalize(f32::from_bits(component), bits);
            return bytes(widths.into_iter().zip(color).fold(0, append)).collect();
        }
        if self.order == ChannelOrder::Srgba {
            color[..3].iter_mut().for_each(|bits| *bits = linear_to_srgb(f32::from_bits(*bits)).to_bits());
        }
        self.order.components().iter().flat_map(|&index| bytes(self.channel.encode(color[index]))).collect()
    }
}
